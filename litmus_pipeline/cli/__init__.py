"""The `litmus` command. A command's module is imported only when that command is wanted."""

import gc
import os
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from litmus_pipeline.common.extras import turn_off_telemetry
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import BadInput, CheckFailed

# Each is a function or a `typer.Typer` in a module of this package, with its line in `litmus --help`.
COMMANDS = {
    "init": ("starting:init", "Start a lab, or add an example to one."),
    "demo": ("starting:demo", "Make and publish a lab that needs no key."),
    "check": ("checking:check", "Validate the lab, and show what is due and its cost."),
    "pilot": ("piloting:pilot", "Try a sample of a study in private."),
    "run": ("running:run", "Ask what is due, and publish."),
    "import": ("importing:import_", "Take in replies that were recorded elsewhere."),
    "sample": ("sampling:sample", "Draw replies for people to label."),
    "publish": ("running:publish", "Rebuild the site from the lab's files."),
    "verify": ("verifying:verify", "Check a site, and recompute every table and page."),
    "export": ("exporting:export", "Deliver the tables or the site."),
    "release": ("releasing:release", "Freeze one study as a zip to deposit and cite."),
    "status": ("status:status", "Show the lab's runs, batches and spending."),
    "batches": ("batches:batches", "List, cancel or settle the open batches."),
    "drop": ("dropping:drop", "Take a run out of every count."),
    "reopen": ("reopening:reopen", "Make doubtful errors of Litmus 0.2.0 or earlier unsent."),
    "withhold": ("withholding:withhold", "Take a reply's or a question's text off the site."),
    "serve": ("serving:serve", "Preview the site in a browser."),
    "ui": ("serving:ui", "Start Dagster's UI, whose schedules spend money."),
    "cluster": ("cluster:cluster", "Start the workers that `litmus run --cluster` uses."),
    "alerts": ("alerts:alerts", "Send the alerts that are due."),
    "backup": ("backups:backup", "Write the lab to one private file."),
    "restore": ("backups:restore", "Make or mend a lab from a backup."),
    "questions": ("questions:questions", "Queue, accept, decline and retire a ledger's questions."),
    "aliases": ("aliases:aliases", "Propose aliases for answers that look alike."),
    "models": ("models:models", "List or search OpenRouter's models and prices."),
    "schema": ("schema:schema", "Write the settings' JSON Schemas, for editors."),
}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            # Typer suggests a near name from the commands that it holds.
            self.commands = dict.fromkeys(COMMANDS, self)
            return None
        module, attribute = COMMANDS[cmd_name][0].split(":")
        found = getattr(import_module(f"{__name__}.{module}"), attribute)
        holder = typer.Typer(rich_markup_mode=None)
        if isinstance(found, typer.Typer):
            holder.add_typer(found, name=cmd_name)
        else:
            holder.command(cmd_name)(found)
        return typer.main.get_group(holder).commands[cmd_name]

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (BadInput, CheckFailed, OSError) as error:
            say(str(error), "red")
            raise typer.Exit(2 if isinstance(error, BadInput) else 1) from None


app = typer.Typer(cls=_Commands, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


def _version(wanted: bool) -> None:
    if wanted:
        show(f"litmus {VERSION}")
        raise typer.Exit


@app.callback()
def _litmus(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version and exit.")] = False,
) -> None:
    """Ask many language models the same things, keep every reply, and publish numbers that anyone can recompute.

    Exit status: 0 done, 1 incomplete or a failed check, 2 bad input, 3 a site that another version must recompute.
    """


def main() -> None:
    turn_off_telemetry()
    # Dagster and dbt make millions of lasting objects. Searching them for garbage, and again on exit, costs seconds.
    gc.set_threshold(100_000)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # or Arrow keeps what it frees from all others
    try:
        app(prog_name="litmus")
    finally:
        gc.freeze()
