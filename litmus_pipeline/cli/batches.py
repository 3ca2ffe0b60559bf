"""`litmus batches`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Context, Option, Typer

from litmus_pipeline.cli.options import JsonOption, LabOption
from litmus_pipeline.common.terminal import say, show, show_json, show_table
from litmus_pipeline.errors import BadInput
from litmus_pipeline.operations.status import BatchStatus, batch_statuses
from litmus_pipeline.studies.loading import open_settings

batches = Typer()
NameArgument = Annotated[str, Argument(metavar="BATCH", help="Its name, as `litmus batches` lists it.")]


@batches.callback(invoke_without_command=True)
def listing(context: Context, as_json: JsonOption = False, lab: LabOption = Path()) -> None:
    """List the batches that are open, as they stood at the last look. `litmus run` collects them."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"lab": lab}}
        return
    listed = batch_statuses(open_settings(lab))
    if as_json:
        show_json(msgspec.to_builtins(listed))
    elif listed:
        show_batches(listed)
    else:
        show("No batch is open.")


@batches.command()
def cancel(batch: NameArgument, lab: LabOption = Path()) -> None:
    """Stop a batch. What it has answered is charged; the rest become unsent, and the next run asks them again.

    Gemini, and most of OpenRouter's hosts, give no results at all for a cancelled batch.
    """
    from litmus_pipeline.operations import batches as operations

    report = operations.cancel(open_settings(lab), batch)
    if report.batched:
        show(f"The provider is stopping batch {batch}. The next run collects what it has answered.")
    else:
        show(f"Batch {batch} is closed: {report.replies + report.errors:,} answered, {report.unsent:,} unsent.")
    for stop in report.stops:
        say(stop, "yellow")


@batches.command()
def settle(
    batch: NameArgument,
    batch_id: Annotated[str | None, Option("--id", metavar="ID", help="The provider has it, under this id.")] = None,
    never_sent: Annotated[bool, Option("--never-sent", help="The provider never had it. Nothing was spent.")] = False,
    lost: Annotated[bool, Option("--lost", help="It cannot be had. Count its reservation as spent.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Say what became of a batch that Litmus cannot find. After --never-sent or --lost, its asks are due again."""
    from litmus_pipeline.operations import batches as operations

    if sum(map(bool, (batch_id, never_sent, lost))) != 1:
        raise BadInput("give one of --id, --never-sent and --lost.")
    if batch_id:
        operations.identify(open_settings(lab), batch, batch_id.strip())
        show(f"Batch {batch} is {batch_id}. Run `litmus run` to collect it.")
    else:
        operations.give_up(open_settings(lab), batch, was_sent=lost)
        show(f"Batch {batch} is closed, and its asks are unsent.")


def show_batches(listed: Sequence[BatchStatus]) -> None:
    rows = [
        (b.batch, b.run, b.model, b.asks, f"{b.sent_at:%Y-%m-%d %H:%M}", b.state, _usd(b.reserved_usd), b.id)
        for b in listed
    ]
    show_table(["batch", "run", "model", "asks", "sent (UTC)", "state", "reserved", "provider's id"], rows)
    for trouble in filter(None, (each.trouble for each in listed)):
        say(trouble, "yellow")


def _usd(usd: float | None) -> str:
    return "unknown" if usd is None else f"${usd:,.4f}"
