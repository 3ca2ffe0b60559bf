"""What an arena keeps of withheld text: each side's length, and each ballot without its reason."""

from litmus_pipeline.kinds.arena.ballots import read_ballot
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.withheld import WithheldFields
from litmus_pipeline.record.types import WITHHELD, Call, Json


class ArenaWithheldFields(WithheldFields[ArenaStudy]):
    def facts(self, call: Call) -> Json:
        if call.role != "judge":
            return {"characters": call.length}
        ballot = read_ballot(call)
        return {"scores": [ballot.first_score, ballot.second_score], "reason": WITHHELD} if ballot else {}
