"""One run of a program, kept whole as an attempt."""

import asyncio
import os
import signal
from contextlib import suppress
from tempfile import TemporaryDirectory, TemporaryFile

from litmus_pipeline.record.types import Attempt
from litmus_pipeline.routes.base import MAX_REPLY_BYTES, RouteUnavailable

_MOST_STDERR_BYTES = 16 * 1024


async def run_in_empty_folder(command: list[str], stdin: bytes, environment: dict[str, str]) -> Attempt:
    """Standard output is the body, and standard error a header. However this ends, the program and its children do."""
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
            )
        except (OSError, ValueError) as error:
            fix = "Check the program, and that the system prompt is plain text under 128 KiB."
            raise RouteUnavailable(f"{command[0]} could not be started ({error}). {fix}") from error
        try:
            attempt = await _output(process)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.communicate()
        errors.seek(0)
        if words := errors.read(_MOST_STDERR_BYTES).decode(errors="replace"):
            attempt.headers["stderr"] = words
        return attempt


async def _output(process: asyncio.subprocess.Process) -> Attempt:
    assert process.stdout is not None
    try:
        await process.stdout.readexactly(MAX_REPLY_BYTES + 1)
    except asyncio.IncompleteReadError as whole:
        return Attempt(status=await process.wait(), body=whole.partial.decode(errors="replace"))
    return Attempt(fault="too_large")
