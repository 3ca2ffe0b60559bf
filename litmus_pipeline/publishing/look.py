"""A lab's accent colour, shaded until text reads well in it, and the picture that previews its links."""

import struct
import zlib
from typing import NamedTuple

CARD = "/static/social-card.png"
CARD_SIZE = 1200, 630

Rgb = tuple[int, ...]
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)


class Shades(NamedTuple):
    dark: str  # links on a light page, and the masthead there
    darker: str  # the masthead of a dark page
    light: str  # links on a dark page


def shades(accent: str) -> Shades:
    """Each gives text a contrast of at least 4.5 with all that `site.css` puts behind or upon it."""
    colour = _rgb(accent)
    to_black, to_white = ([_mixed(colour, end, step / 100) for step in range(101)] for end in (_BLACK, _WHITE))
    return Shades(
        dark=_hex(next(each for each in to_black if _luminance(each) <= 0.09)),
        darker=_hex(next(each for each in to_black if _luminance(each) <= 0.02)),
        light=_hex(next(each for each in to_white if _luminance(each) >= 0.52)),
    )


def _luminance(colour: Rgb) -> float:
    """As WCAG 2 defines it."""
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (v / 255 for v in colour))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _mixed(colour: Rgb, other: Rgb, share: float) -> Rgb:
    return tuple(round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))


def _rgb(colour: str) -> Rgb:
    return tuple(bytes.fromhex(colour[1:]))


def _hex(colour: Rgb) -> str:
    return f"#{bytes(colour).hex()}"


def social_card(accent: str | None) -> bytes:
    """A row of litmus papers, as a PNG of four colours. It is not compressed, so every machine gives the same bytes."""
    own = shades(accent or "#2b62a8")
    palette = [_rgb(own.darker), _rgb(own.light), _rgb("#fdfcf9" if accent else "#e0664c"), _rgb(own.dark)]
    width, height = CARD_SIZE
    dipped = (390, 340, 360, 290, 310, 250, 280, 220, 240)  # the line at which each paper turns

    def line(y: int) -> bytes:  # four pixels to a byte
        papers = [0 if not 135 <= y < 495 else 1 if y < turn else 2 for turn in dipped]
        row = b"".join(bytes([0x55 * colour]) * 15 + bytes(9) for colour in papers)[:-9].center(width // 4, b"\0")
        return b"\0" + (b"\xff" * len(row) if y >= height - 24 else row)

    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 2, 3, 0, 0, 0),
        b"PLTE": b"".join(map(bytes, palette)),
        b"IDAT": _stored([line(y) for y in range(height)]),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


def _stored(lines: list[bytes]) -> bytes:
    """A zlib stream with one stored block for each line. Builds of zlib differ even in how they store."""
    blocks = (struct.pack("<BHH", n == len(lines), len(x), len(x) ^ 0xFFFF) + x for n, x in enumerate(lines, 1))
    return b"\x78\x01" + b"".join(blocks) + struct.pack(">I", zlib.adler32(b"".join(lines)))
