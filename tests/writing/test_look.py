"""A lab's accent colour and its social card."""

import re
import struct
import zlib

from hypothesis import given, settings
from hypothesis import strategies as st

from litmus_pipeline.publishing import look
from litmus_pipeline.publishing.environment import PACKAGE

CSS = (PACKAGE / "static" / "site.css").read_text()


def contrast(one, other):
    def luminance(colour):
        digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
        parts = [v / 3294.6 if v <= 10 else ((v / 255 + 0.055) / 1.055) ** 2.4 for v in bytes.fromhex(digits)]
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), parts, strict=True))

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.binary(min_size=3, max_size=3))
def test_any_accent_leaves_links_and_the_masthead_readable(colour):
    shades = look.shades(f"#{colour.hex()}")
    for name in ("paper", "card", "wash", "warn", "grey", "yellow"):
        light, dark = re.findall(rf"--{name}: (#\w+)", CSS)[:2]
        assert min(contrast(shades.dark, light), contrast(shades.light, dark)) >= 4.5, name
    text = re.search(r"\.masthead a \{.*? color: (#\w+)", CSS)[1]
    assert min(contrast(text, shades.dark), contrast(text, shades.darker)) >= 4.5


def test_the_card_is_a_whole_png_in_the_labs_colour():
    data, chunks = look.social_card("#0b6e4f")[8:], {}
    while data:
        size, name = struct.unpack(">I4s", data[:8])
        assert struct.unpack(">I", data[8 + size : 12 + size]) == (zlib.crc32(data[4 : 8 + size]),)
        chunks[name], data = data[8 : 8 + size], data[12 + size :]
    assert struct.unpack(">II", chunks[b"IHDR"][:8]) == (1200, 630)
    assert len(zlib.decompress(chunks[b"IDAT"])) == 630 * (1 + 1200 // 4)
    assert look.shades("#0b6e4f").dark[1:] in chunks[b"PLTE"].hex()
