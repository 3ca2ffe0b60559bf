"""Reading the RFC 3161 tokens in the log. The libraries for that are imported only in a lab that has tokens."""

import base64
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from litmus_pipeline.record.events import Timestamped
from litmus_pipeline.record.log import Log

if TYPE_CHECKING:
    from rfc3161_client import TimeStampResponse

_SHA256 = "2.16.840.1.101.3.4.2.1"


class Token(NamedTuple):
    """What a token says. Only the authority's root certificate can show that it is genuine."""

    at: datetime
    authority: str  # the name in the signer's certificate
    response: "TimeStampResponse"


def read_token(event: Timestamped) -> Token:
    """Raises `ValueError` unless the event holds a token that was granted for its head."""
    from cryptography import x509
    from rfc3161_client import PKIStatus, decode_timestamp_response

    response = decode_timestamp_response(base64.b64decode(event.token, validate=True))
    if response.status != PKIStatus.GRANTED:
        raise ValueError("the authority did not grant it")
    imprint = response.tst_info.message_imprint
    if (imprint.hash_algorithm.dotted_string, imprint.message.hex()) != (_SHA256, event.head):
        raise ValueError("it dates another fingerprint than the log's head")
    signers = {(signer.issuer, signer.serial_number) for signer in response.signed_data.signer_infos}
    certificates = map(x509.load_der_x509_certificate, response.signed_data.certificates)
    names = [each.subject for each in certificates if (each.issuer, each.serial_number) in signers]
    if len(names) != 1:
        raise ValueError("it does not hold the certificate of one signer")
    return Token(response.tst_info.gen_time, names[0].rfc4514_string(), response)


def tokens_over(log: Log, place: int, before: int) -> Iterator[Token]:
    """The tokens that are logged before the entry at `before`, and whose head vouches for the entry at `place`."""
    end = min([before, *(gap for gap in log.gaps if gap > place)])
    for later in range(place + 1, end):
        if isinstance(event := log.entries[later].what, Timestamped) and event.head in log.heads[place:later]:
            yield read_token(event)
