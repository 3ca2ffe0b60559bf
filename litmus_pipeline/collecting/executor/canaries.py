"""Canaries: one-line calls that show whether a model works, when no ask of a study can.

They are recorded like `check --live`'s calls, in a run that belongs to no study.
"""

from filelock import FileLock
from msgspec.structs import replace

from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import LAB
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.pictures import BLANK, pictures_of
from litmus_pipeline.record.types import Ask, Message, Slot

PROMPT = "Reply with the single word OK."
SYSTEM = "Be brief."


def canary_for(ask: Ask) -> Ask:
    """An ask with the same model and settings, and another prompt. `Canaries.plan` gives it a run."""
    slot = Slot(LAB, "", "probe", "probe", ask.slot.model, ask.slot.route)
    system = None if ask.system is None else SYSTEM  # some models reject any system prompt
    message = Message("user", PROMPT, (BLANK,) if any(pictures_of(ask)) else ())  # and some any picture
    return replace(ask, slot=slot, planned_as=None, system=system, messages=[message])


class Canaries:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._run = ""
        self._planned = 0

    def plan(self, canary: Ask) -> Ask:
        """Log a canary as planned."""
        self._run = self._run or self._open_run()
        slot = replace(canary.slot, run=self._run, repeat=self._planned)
        self._lab.archive.append(*self._lab.archive.store_plan(self._run, [slot]))
        self._planned += 1
        return replace(canary, slot=slot)

    def notes(self) -> list[str]:
        if not self._planned:
            return []
        return [f"One-line calls to test whether a model was working: {self._planned:,}, in run {self._run}."]

    def _open_run(self) -> str:
        archive, day = self._lab.archive, self._lab.today()
        # A day's runs are numbered, and a cluster's workers may each want the next number.
        with FileLock(self._lab.root / "data" / ".canaries.lock"):
            archive.refresh()
            config = archive.configs[LAB][-1].sha256 if archive.configs.get(LAB) else ""
            run = Run(id="live.probe" + archive.next_run_id(LAB, day), study=LAB, day=day, config=config, seed=0)
            archive.append(run)
        return run.id
