"""The reader of code executions, which are recorded like calls but never sent anywhere."""

import re

from litmus_pipeline.record.types import Attempt, Json
from litmus_pipeline.redaction import allow
from litmus_pipeline.routes.base import Reading
from litmus_pipeline.routes.bodies import string
from litmus_pipeline.routes.recorded import Recorded

FAILURE_CLASS = re.compile(r"[A-Za-z][A-Za-z_ -]{0,39}")
_SHA256 = allow.matching(r"[0-9a-f]{64}")


class SandboxApi(Recorded):
    safe = allow.SafeFields(
        request=allow.fields(
            sandbox=allow.matching(r"[\w. -]{1,40}"), code_sha256=_SHA256, tests_sha256=_SHA256, cpu_s=allow.number
        ),
        body=allow.fields(verdict=allow.one_of("pass", "fail"), failure=allow.matching(FAILURE_CLASS.pattern)),
    )

    def failure(self, attempt: Attempt, body: Json) -> str | None:
        return None if body.get("verdict") in ("pass", "fail") else "unreadable"

    def reply(self, body: Json) -> Reading:
        if body.get("verdict") == "pass":
            return Reading(verdict="reply", text="pass")
        failure = string(body.get("failure"))
        return Reading(verdict="reply", text=f"fail: {failure if FAILURE_CLASS.fullmatch(failure) else 'other'}")


API = SandboxApi()
