"""Whether the mix of hosts that served a model changed between two stretches of its replies."""

from collections import Counter

_MOVED = 0.2  # the share of replies that must have moved between hosts


def mix_changed(old: Counter[str], new: Counter[str]) -> bool | None:
    """From each side's replies by host. None if a side names no host."""
    return round(sum(share_gaps(old, new).values()) / 2, 9) >= _MOVED if old and new else None


def share_gaps(old: Counter[str], new: Counter[str]) -> dict[str, float]:
    return {host: abs(new[host] / new.total() - old[host] / old.total()) for host in sorted(old | new)}
