"""docs/commands.md, from the command's own help."""

import typer

from litmus_pipeline.cli import app

OPENING = """\
# Commands

<!-- `make docs` writes this page from the command's own help. -->

`litmus COMMAND --help` prints the same text. A command works on the lab in the current folder, or in `--lab DIR`, or in
the variable `LITMUS_LAB`. `litmus --install-completion` sets up completion for bash, zsh or fish.
"""


def root_context():
    return (command := typer.main.get_command(app)).context_class(command, info_name="litmus")


def is_group(context):
    return hasattr(context.command, "list_commands")


def child(context, name):
    command = context.command.get_command(context, name)
    return command and command.context_class(command, info_name=name, parent=context)


def contexts(context):
    yield context
    for name in context.command.list_commands(context) if is_group(context) else ():
        yield from contexts(child(context, name))


def section(context):
    paragraphs = [" ".join(part.split()) for part in context.command.help.split("\n\n")]
    arguments = [each for each in context.command.params if each.param_type_name == "argument"]
    usage = " ".join([context.command_path, *map(_placeholder, arguments), *(["COMMAND"] if is_group(context) else [])])
    lines = [f"## {context.command_path}", "", "```text", usage, "```", "", "\n\n".join(paragraphs), ""]
    if rows := [_row(each) for each in context.command.params if not each.hidden]:
        lines += ["| takes | default | meaning |", "|---|---|---|", *rows, ""]
    return "\n".join(lines)


def _word(parameter):
    return (parameter.metavar or parameter.name).strip("[].").upper()


def _placeholder(argument):
    word = _word(argument) + ("..." if argument.nargs == -1 else "")
    return word if argument.required else f"[{word}]"


def _row(parameter):
    name = _word(parameter)
    if parameter.param_type_name == "option":
        name = ", ".join(parameter.opts + parameter.secondary_opts) + ("" if parameter.is_flag else f" {name}")
    unset = parameter.default is None or parameter.default is False
    default = "required" if parameter.required else "" if unset else f"`{parameter.default}`"
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{name}`", default, parameter.help or "")) + " |"


def page():
    return "\n".join([OPENING, *map(section, contexts(root_context()))])
