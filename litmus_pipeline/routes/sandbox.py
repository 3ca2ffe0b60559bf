"""The reader of code executions, which are recorded like calls but never sent anywhere."""

import re

from litmus_pipeline.record.types import Attempt, Json
from litmus_pipeline.routes.base import Reading
from litmus_pipeline.routes.bodies import string
from litmus_pipeline.routes.recorded import Recorded

FAILURE_CLASS = re.compile(r"[A-Za-z][A-Za-z_ -]{0,39}")


class Sandbox(Recorded):
    def failure(self, attempt: Attempt, body: Json) -> str | None:
        return None if body.get("verdict") in ("pass", "fail") else "unreadable"

    def reply(self, body: Json) -> Reading:
        if body.get("verdict") == "pass":
            return Reading(verdict="reply", text="pass")
        failure = string(body.get("failure"))
        return Reading(verdict="reply", text=f"fail: {failure if FAILURE_CLASS.fullmatch(failure) else 'other'}")


API = Sandbox()
