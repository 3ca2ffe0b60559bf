"""Words for the person at the terminal. Text from users and models is never read as markup."""

import re

from rich.console import Console

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """`text` without the control characters that could drive a terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str, style: str | None = None) -> None:
    """A note on standard error, which leaves standard output to results."""
    err.print(plain(text), style=style)


def show(text: str, style: str | None = None) -> None:
    out.print(plain(text), style=style)
