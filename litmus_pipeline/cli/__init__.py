"""The `litmus` command. A command's module is imported only when that command is wanted."""

import gc
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from litmus_pipeline.common.extras import turn_off_telemetry
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import BadInput, CheckFailed

# Each is a function or a `typer.Typer` in a module of this package.
COMMANDS = {
    "init": "starting:init",
    "demo": "starting:demo",
    "check": "checking:check",
    "pilot": "piloting:pilot",
    "run": "running:run",
    "import": "importing:import_",
    "sample": "sampling:sample",
    "publish": "running:publish",
    "verify": "verifying:verify",
    "export": "exporting:export",
    "release": "releasing:release",
    "status": "status:status",
    "batches": "batches:batches",
    "drop": "dropping:drop",
    "reopen": "reopening:reopen",
    "withhold": "withholding:withhold",
    "serve": "serving:serve",
    "ui": "serving:ui",
    "cluster": "cluster:cluster",
    "alerts": "alerts:alerts",
    "backup": "backups:backup",
    "restore": "backups:restore",
    "questions": "questions:questions",
    "aliases": "aliases:aliases",
    "models": "models:models",
    "schema": "schema:schema",
}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            # Typer suggests a near name from the commands that it holds.
            self.commands = dict.fromkeys(COMMANDS, self)
            return None
        module, attribute = COMMANDS[cmd_name].split(":")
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
    try:
        app(prog_name="litmus")
    finally:
        gc.freeze()
