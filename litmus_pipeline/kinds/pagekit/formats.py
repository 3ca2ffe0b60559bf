"""Numbers and dates as readers see them. Halves round up, and what is missing is a dash, never a zero."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

DASH = "–"
Number = int | float | Decimal

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)  # room for any float
_remembered = lru_cache(maxsize=16_384, typed=True)  # a ledger's pages show the same few values thousands of times


def _exact(value: Number) -> Decimal:
    # Through its shortest text, so that 2.675 is a half and not the binary fraction just below it.
    return Decimal(str(value))


@_remembered
def number(value: Number | None, places: int = 0) -> str:
    """`1,234.5`."""
    if value is None or not (exact := _exact(value)).is_finite():
        return DASH
    rounded = exact.quantize(Decimal(1).scaleb(-places), context=_HALF_UP)
    return f"{rounded or abs(rounded):,f}".replace("-", "−")


def brief(value: Number | None, places: int = 2) -> str:
    """As `number`, without trailing zeros."""
    text = number(value, places)
    return text.rstrip("0").rstrip(".") if "." in text else text


def signed(value: Number | None, places: int = 1) -> str:
    """A change: `+0.4`, `−1.2` or `0.0`."""
    text = number(value, places)
    return f"+{text}" if value is not None and value > 0 and text != number(0, places) else text


@_remembered
def percent(fraction: Number | None, places: int = 0) -> str:
    text = number(None if fraction is None else _exact(fraction) * 100, places)
    return text if text == DASH else f"{text}%"


@_remembered
def share(count: Number | None, total: int | None) -> str:
    """`7 of 10 (70%)`."""
    if count is None or not total:
        return "no data"
    return f"{brief(count, 1)} of {number(total)} ({percent(Decimal(count) / Decimal(total))})"


def estimate(fraction: Number | None, count: Number | None, total: int | None) -> str:
    """As `share`, but for a weighted share that differs from its plain count: `66% (unweighted 7 of 10)`."""
    plain = share(count, total)
    if fraction is None or not total or count is None or plain.endswith(f"({percent(fraction)})"):
        return plain
    return f"{percent(fraction)} (unweighted {brief(count, 1)} of {number(total)})"


@_remembered
def interval(low: Number | None, high: Number | None) -> str:
    """Between two fractions: `40–89%`."""
    return DASH if low is None or high is None else f"{percent(low).removesuffix('%')}–{percent(high)}"


def span(low: Number | None, high: Number | None, places: int = 1) -> str:
    """Between two numbers: `6.5 to 9.0`."""
    return DASH if low is None or high is None else f"{number(low, places)} to {number(high, places)}"


def usd(value: Number | None) -> str:
    """Cents, or two significant digits below ten cents, so that only a cost of nothing looks free."""
    if value is None:
        return "unknown"
    return "$" + number(value, max(2, 1 - _exact(value).adjusted()) if value else 0)


def seconds(value: Number | None) -> str:
    return DASH if value is None else f"{number(value, 2 if value < 10 else 1)} s"


def plural(count: int, one: str, many: str = "") -> str:
    """`1 reply`, `2 replies`."""
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


@_remembered
def day(value: date | str | None) -> str:
    """`3 Mar 2026`, whatever the machine's locale."""
    if not value:
        return DASH
    when = date.fromisoformat(value[:10]) if isinstance(value, str) else value
    return f"{when.day} {_MONTHS[when.month - 1]} {when.year}"


def days(first: date, last: date) -> str:
    """`2 to 8 Mar 2026`, or `30 Mar to 5 Apr 2026`."""
    words = 3 if first.year != last.year else 2 if first.month != last.month else 1
    return f"{' '.join(day(first).split()[:words])} to {day(last)}"


def capital(words: str) -> str:
    """With a capital first letter, and the others as they are."""
    return words[:1].upper() + words[1:]


def listed(names: Sequence[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def month(value: str) -> str:
    """`Mar 2026`, from `2026-03`."""
    return day(f"{value}-01").removeprefix("1 ")


def moment(value: datetime | None) -> str:
    """`3 Mar 2026, 14:05 UTC`. A time with no zone is in UTC."""
    if value is None:
        return DASH
    when = value.astimezone(UTC) if value.tzinfo else value
    return f"{day(when)}, {when.hour:02}:{when.minute:02} UTC"


def dash(value: object) -> object:
    return DASH if value is None or value == "" else value


FILTERS = (
    number,
    brief,
    signed,
    percent,
    share,
    estimate,
    interval,
    span,
    usd,
    seconds,
    plural,
    day,
    moment,
    dash,
    capital,
)
