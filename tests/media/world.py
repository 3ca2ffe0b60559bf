"""Pictures, and a provider that answers with citations in each protocol."""

import io
import random

from PIL import ExifTags, Image, PngImagePlugin

from tests.support.provider import Response, completion

CAMERA = "Obscura 3000"
EXCERPT = "Words that belong to the cited site."
RUBRIC = {
    "kind": "rubric",
    "judges": ["j"],
    "min_votes": 1,
    "fields": {"kind": {"type": "yes_no"}},
    "checks": [{"field": "kind", "points": {"yes": 4, "no": 0}}],
}


def picture(seed=0, size=(40, 30), form="png"):
    """Noise, with a camera's name in every place where the format can hold one, and a location."""
    image = Image.frombytes("RGB", size, random.Random(seed).randbytes(3 * size[0] * size[1]))
    exif, text, data = Image.Exif(), PngImagePlugin.PngInfo(), io.BytesIO()
    exif[ExifTags.Base.Model], exif[ExifTags.Base.Orientation] = CAMERA, 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 28.0, 40.0)
    text.add_text("Comment", CAMERA)
    image.save(data, form, exif=exif, pnginfo=text, comment=CAMERA, xmp=CAMERA.encode(), icc_profile=CAMERA.encode())
    return data.getvalue()


def with_citations(text, urls):
    """As OpenRouter replies after one search."""
    body = completion(text)
    cited = [{"url": url, "title": f"<b>Page {n}</b>", "content": EXCERPT} for n, url in enumerate(urls, 1)]
    body["choices"][0]["message"]["annotations"] = [{"type": "url_citation", "url_citation": each} for each in cited]
    body["usage"]["server_tool_use_details"] = {"web_search_requests": 1}
    return Response(200, body)


def message(blocks, stop="end_turn", searches=0):
    """As Anthropic replies."""
    usage = {"input_tokens": 1000, "output_tokens": 10, "server_tool_use": {"web_search_requests": searches}}
    return Response(200, {"type": "message", "model": "m-1", "content": blocks, "stop_reason": stop, "usage": usage})
