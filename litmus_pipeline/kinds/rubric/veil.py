"""What a rubric keeps of withheld text: what code read off a reply, and each vote without its words."""

import json

from msgspec.structs import replace

from litmus_pipeline.kinds.rubric.extracts import extract
from litmus_pipeline.kinds.rubric.fields import YES
from litmus_pipeline.kinds.rubric.panel import stance
from litmus_pipeline.kinds.rubric.study import RubricStudy
from litmus_pipeline.kinds.veil import Veil
from litmus_pipeline.reading.sentences import word_count
from litmus_pipeline.record.types import WITHHELD, Call, Json, Kept


class RubricVeil(Veil[RubricStudy]):
    def kept(self, call: Call, about: Call | None) -> Kept:
        kept = super().kept(call, about)
        if call.role != "judge":
            found = {name: list(extract(fact, call).values) for name, fact in self.study.facts.items()}
            return replace(kept, facts={"words": word_count(call.text), "found": found})
        if call.answer is None:
            return kept
        ballot = json.loads(call.answer)
        for name, field in self.study.fields.items():
            if field.type in ("quote", "free_list"):
                counts = stance(field, ballot[name], about.text if about else "").values == (YES,)
                ballot[name] = [WITHHELD] * counts
        return replace(kept, answer=json.dumps(ballot, ensure_ascii=False))

    def hide(self, then: RubricStudy, fields: Json) -> None:
        super().hide(then, fields)
        if then.rehearsal:
            fields["rehearsal"] = [row for row in fields["rehearsal"] if row["text"].strip() not in self.taken.texts]
