"""What a rubric keeps of withheld text: what code read off a reply, and each vote without its words."""

import json

from litmus_pipeline.kinds.rubric.extracts import extract
from litmus_pipeline.kinds.rubric.fields import YES
from litmus_pipeline.kinds.rubric.panel import stance
from litmus_pipeline.kinds.rubric.study import RubricStudy
from litmus_pipeline.kinds.withheld import WithheldFields
from litmus_pipeline.reading.sentences import word_count
from litmus_pipeline.record.types import WITHHELD, Call, Json, WithheldResult


class RubricWithheldFields(WithheldFields[RubricStudy]):
    def result(self, call: Call, about: Call | None) -> WithheldResult:
        result = super().result(call, about)
        if call.role == "judge" and call.answer is not None:
            ballot = json.loads(call.answer)
            for name, field in self.study.fields.items():
                if field.type in ("quote", "free_list"):
                    counts = stance(field, ballot[name], about.text if about else "").values == (YES,)
                    ballot[name] = [WITHHELD] * counts
            result.answer = json.dumps(ballot, ensure_ascii=False)
        return result

    def facts(self, call: Call) -> Json:
        if call.role == "judge":  # its quotes were checked against the reply before their words went
            return {"quoted": WITHHELD}
        found = {name: list(extract(fact, call).values) for name, fact in self.study.facts.items()}
        return {"words": word_count(call.text), "found": found}
