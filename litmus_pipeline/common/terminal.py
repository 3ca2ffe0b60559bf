"""Words for the person at the terminal. Text from users and models is never read as markup."""

import json
import re
from collections.abc import Sequence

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
    # Where both streams go to the screen, only the progress bar's own console knows to print above it.
    (err if out.file.isatty() and err.file.isatty() else out).print(plain(text), style=style)


def show_json(value: object) -> None:
    out.print(json.dumps(value, indent=1))


def show_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain columns that are never cut or wrapped, since ids get copied from them. Counts go to the right."""
    counts = [isinstance(cell, int) for cell in rows[0]]
    lines = [headings, *([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (c.rjust(w) if count else c.ljust(w) for c, w, count in zip(line, widths, counts, strict=True))
        show("  ".join(cells).rstrip(), "bold" if line is headings else None)
