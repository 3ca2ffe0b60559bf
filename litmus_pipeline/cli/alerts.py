"""`litmus alerts`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations.alerts import send_due
from litmus_pipeline.operations.alerts.channels import SENDERS, Undelivered
from litmus_pipeline.operations.alerts.notices import Alert, Notice
from litmus_pipeline.studies.loading import open_settings


def alerts(
    test: Annotated[bool, Option("--test", help="Send a test message on each channel instead.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Send the alerts that are due. `run`, `publish` and `ui` do this by themselves."""
    opened = open_settings(lab)
    if not opened.settings.alerts.channels:
        fix = "Add `alerts: {webhook_env: NAME}`, or `email` under `alerts`."
        raise BadInput(f"the lab has nowhere to send alerts. {fix}", Where(opened.root / "litmus.yaml"))
    faults = _test(opened) if test else send_due(opened)
    for fault in faults:
        say(fault, "yellow")
    if faults:
        raise Exit(1)
    if not test:
        show("No alert is waiting.")


def _test(lab: Lab) -> list[str]:
    faults = []
    for channel in lab.settings.alerts.channels:
        try:
            SENDERS[channel](lab, Notice.of(lab, [Alert("test", "", "Alerts from this lab will arrive here.")]))
            show(f"Sent a test by {channel}.")
        except Undelivered as error:
            faults.append(f"The test could not be sent by {channel}: {error}")
    return faults
