"""docs/commands.md, from the command's own help."""

import typer

from litmus_pipeline.cli import app

OPENING = """\
# Commands

<!-- `make docs` writes this page from the command's own help. -->

`litmus COMMAND --help` prints the same text. A command that needs a lab takes it from `--lab DIR`, or else the variable
`LITMUS_LAB`, or else the current folder. Completion works in bash, zsh and fish.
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
    usage = " ".join([context.command_path, *map(_placeholder, arguments)])
    lines = [f"## {usage}", "", "\n\n".join(paragraphs), ""]
    if entries := [_entry(each) for each in context.command.params if not each.hidden and "--lab" not in each.opts]:
        lines += [*entries, ""]
    return "\n".join(lines)


def _word(parameter):
    return (parameter.metavar or parameter.name).strip("[].").upper()


def _placeholder(argument):
    word = _word(argument) + ("..." if argument.nargs == -1 else "")
    return word if argument.required else f"[{word}]"


def _entry(parameter):
    name = _word(parameter)
    if parameter.param_type_name == "option":
        name = ", ".join(parameter.opts + parameter.secondary_opts) + ("" if parameter.is_flag else f" {name}")
    if parameter.required:
        note = " (required)" if parameter.param_type_name == "option" else ""
    else:
        note = (
            "" if parameter.default is False or parameter.default in (None, "") else f" (default `{parameter.default}`)"
        )
    return f"- `{name}`{note}: {parameter.help}"


def page():
    return "\n".join([OPENING, *map(section, contexts(root_context()))])
