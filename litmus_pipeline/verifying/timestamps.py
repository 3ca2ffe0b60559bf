"""The log's timestamp tokens, against the log and against root certificates that the reader trusts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.publishing.manifest import LOG
from litmus_pipeline.record.events import Timestamped
from litmus_pipeline.record.log import Log
from litmus_pipeline.record.timestamps import read_token


def check_tokens(log: Log, roots: Sequence[Path]) -> Iterator[str]:
    if not (roots or any(log.events(Timestamped))):
        return
    from cryptography import x509
    from rfc3161_client import VerificationError, VerifierBuilder

    trusted: list[x509.Certificate] = []
    for path in roots:
        try:
            trusted += x509.load_pem_x509_certificates(path.read_bytes())
        except ValueError:
            raise BadInput("this file holds no certificate in PEM form. Name one that does.", Where(path)) from None
    times, heads = [], set[str]()
    for line, (entry, head) in enumerate(zip(log.entries, log.heads, strict=True), start=1):
        if isinstance(event := entry.what, Timestamped):
            if event.head not in heads:
                raise CheckFailed(f"{LOG}:{line}: this timestamp is for a head that the log never had.")
            try:
                token = read_token(event)
                if trusted:
                    VerifierBuilder(roots=trusted).build().verify(token.response, bytes.fromhex(event.head))
            except ValueError as error:
                raise CheckFailed(f"{LOG}:{line}: this is not a timestamp of the log ({error}).") from None
            except VerificationError:
                raise CheckFailed(
                    f"{LOG}:{line}: the roots that you gave do not vouch for this timestamp. It is forged, or they "
                    f"lack the root of the authority that it names, {token.authority!r}."
                ) from None
            times.append(token.at)
        heads.add(head)
    if not times:
        yield "Timestamps: the log has none, so no third party has dated it."
    elif trusted:
        span = f"from {min(times):%Y-%m-%d %H:%M} to {max(times):%Y-%m-%d %H:%M} UTC"
        yield f"Timestamps: all {len(times):,} are signed under the roots that you gave, {span}."
    else:
        yield (
            f"Not checked: who signed the log's timestamps, {len(times):,} in all. Each names a head of this log, but "
            "anyone can make such a token. To check them, give the authority's root certificate with --roots FILE.pem."
        )
