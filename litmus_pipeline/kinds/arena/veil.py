"""What an arena keeps of withheld text: each side's length, and each ballot without its reason."""

from msgspec.structs import replace

from litmus_pipeline.kinds.arena.ballots import read_ballot
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.veil import Veil, kept_facts
from litmus_pipeline.record.types import Call, Kept


class ArenaVeil(Veil[ArenaStudy]):
    def kept(self, call: Call, about: Call | None) -> Kept:
        kept = super().kept(call, about)
        if call.role != "judge":
            return replace(kept, facts={"characters": len(call.text)})
        ballot = read_ballot(call)
        return replace(kept, facts={"scores": [ballot.first_score, ballot.second_score]}) if ballot else kept


def length_of(call: Call) -> int:
    """In characters, whether or not the text is withheld."""
    return kept_facts(call)["characters"] if call.kept else len(call.text)
