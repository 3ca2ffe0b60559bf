"""The later turns of one route's conversations, until the replies that they await have come."""

from collections import defaultdict

from litmus_pipeline.collecting.executor.backlog import Job
from litmus_pipeline.kinds.turns import with_replies
from litmus_pipeline.record.types import Ask, Call, Slot


class WaitingTurns:
    def __init__(self) -> None:
        self._jobs: dict[Slot, list[Job]] = defaultdict(list)  # by each call that they await

    def add(self, job: Job) -> None:
        for slot in job.ask.awaits:
            self._jobs[slot].append(job)

    def is_awaited(self, ask: Ask) -> bool:
        return ask.slot in self._jobs

    def replied(self, ask: Ask, text: str) -> list[Job]:
        """Put a reply into the asks that await it. Returns the jobs that can now be sent."""
        jobs, reply = self._jobs.pop(ask.slot, []), {ask.slot: Call.of(ask.recorded_slot, ask.day, text=text)}
        for job in jobs:
            job.ask = with_replies(job.ask, reply)
        return [job for job in jobs if not job.ask.awaits]

    def failed(self, ask: Ask) -> list[Job]:
        """Returns the jobs that can never be sent."""
        return self._jobs.pop(ask.slot, [])
