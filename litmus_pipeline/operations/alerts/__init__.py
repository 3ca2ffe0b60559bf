"""Alerts: what the lab's keeper should hear of, told once on each channel."""

from itertools import groupby

from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations.alerts import conditions
from litmus_pipeline.operations.alerts.channels import SENDERS, Undelivered
from litmus_pipeline.operations.alerts.notices import Alert, Notice
from litmus_pipeline.operations.alerts.outbox import open_outbox

__all__ = ["Alert", "conditions", "post", "send_due"]


def post(lab: Lab, *alerts: Alert) -> None:
    """Keep the alerts until `send_due` has delivered them. One that was posted before is ignored."""
    if alerts and lab.settings.alerts.channels:
        with open_outbox(lab) as outbox:
            outbox.add(alerts)


def send_due(lab: Lab) -> list[str]:
    """Look for news, and send all that is owed, one message for each topic. Returns what could not be sent, and why."""
    faults = []
    if not lab.settings.alerts.channels:
        return []
    with open_outbox(lab) as outbox:
        try:
            found, outbox.state.seen = conditions.in_the_record(lab, outbox.state.seen)
        except CheckFailed as error:
            found = [conditions.failure(lab, error)]
        outbox.add(found)
        for channel in lab.settings.alerts.channels:
            owed = sorted(outbox.owed(channel), key=lambda alert: alert.topic)
            try:
                for _, group in groupby(owed, lambda alert: alert.topic):
                    SENDERS[channel](lab, Notice.of(lab, alerts := list(group)))
                    outbox.delivered(channel, alerts)
            except Undelivered as error:
                faults.append(f"An alert could not be sent by {channel}: {error} It is kept, and will be tried again.")
    return faults
