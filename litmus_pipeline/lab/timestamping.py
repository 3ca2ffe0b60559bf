"""Having a timestamp authority sign the log's head."""

import base64
import time

from litmus_pipeline.common.terminal import say
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.events import Timestamped
from litmus_pipeline.record.timestamps import read_token

WAIT_S = 10.0
_MOST_BYTES = 64 * 1024


def timestamp_head(lab: Lab) -> None:
    """Under the lab's lock: log a token for the head, if the lab names an authority and the log has grown since.

    An authority that gives no token is reported, and stops nothing.
    """
    lab.archive.refresh()
    url, log = lab.settings.timestamps, lab.archive.log
    if not url or lab.piloting or isinstance(log.entries[-1].what, Timestamped):
        return
    import httpx
    from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

    from litmus_pipeline.routes.base import RouteUnavailable

    # The request holds only the fingerprint of this line, which is the head.
    last_line = log.path.read_bytes().split(b"\n")[len(log.entries) - 1]
    request = TimestampRequestBuilder().data(last_line).hash_algorithm(HashAlgorithm.SHA256).build()
    try:
        event = Timestamped(head=log.head, token=base64.b64encode(_post(url, request.as_bytes())).decode())
        if read_token(event).response.tst_info.nonce != request.nonce:
            raise ValueError("it answers another request")
    except (httpx.HTTPError, httpx.InvalidURL, RouteUnavailable, ValueError) as error:
        say(f"The timestamp authority gave no usable token ({error}). Litmus goes on without one.", "yellow")
    else:
        lab.archive.append(event)


def _post(url: str, request: bytes) -> bytes:
    from litmus_pipeline.routes.http import client_for

    deadline, body = time.monotonic() + WAIT_S, b""
    headers = {"content-type": "application/timestamp-query"}
    with client_for(url, WAIT_S) as client, client.stream("POST", url, content=request, headers=headers) as response:
        if not response.is_success:  # httpx's own message would repeat the address, which may hold a password
            raise ValueError(f"HTTP {response.status_code}")
        for piece in response.iter_bytes():
            if len(body := body + piece) > _MOST_BYTES or time.monotonic() > deadline:
                raise ValueError("its answer was too long or too slow")
    return body
