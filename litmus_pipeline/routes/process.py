"""One run of a program, kept whole as an attempt."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryDirectory, TemporaryFile

from litmus_pipeline.record.types import Attempt
from litmus_pipeline.routes.base import MAX_REPLY_BYTES, RouteUnavailable

_MOST_STDERR_BYTES = 16 * 1024

LineTest = Callable[[bytes], bool]


async def run_in_empty_folder(
    command: list[str],
    stdin: bytes,
    environment: dict[str, str],
    is_noise: LineTest = lambda line: False,
    is_last: LineTest = lambda line: False,
) -> Attempt:
    """Standard output is the body, and standard error a header. However this ends, the program and its children do.

    Lines that are `is_noise` are not kept, and the program is stopped at the first that `is_last`.
    """
    with TemporaryDirectory(prefix="litmus-") as folder, TemporaryFile() as given, TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        try:
            # In a session of its own, it does not get the Ctrl-C that lets calls in flight finish.
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=given,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                cwd=folder,
                env=environment,
                start_new_session=True,
                limit=MAX_REPLY_BYTES,
            )
        except (OSError, ValueError) as error:
            fix = "Check the program, and that the system prompt is plain text under 128 KiB."
            raise RouteUnavailable(f"{command[0]} could not be started ({error}). {fix}") from error
        try:
            attempt = await _output(process, is_noise, is_last)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.communicate()
        errors.seek(0)
        if words := errors.read(_MOST_STDERR_BYTES).decode(errors="replace"):
            attempt.headers["stderr"] = words
        return attempt


async def _output(process: asyncio.subprocess.Process, is_noise: LineTest, is_last: LineTest) -> Attempt:
    assert process.stdout is not None
    kept = bytearray()
    with suppress(ValueError):  # one line is over the limit
        while len(kept) <= MAX_REPLY_BYTES:
            line = await process.stdout.readline()
            kept += b"" if is_noise(line) else line
            if not line or is_last(line):
                return Attempt(status=None if line else await process.wait(), body=kept.decode(errors="replace"))
    return Attempt(fault="too_large")
