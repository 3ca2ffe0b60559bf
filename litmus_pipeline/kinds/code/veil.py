"""What a code study keeps of withheld text: whether a reply held code, and which executions count."""

from msgspec.structs import replace

from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.kinds.veil import Veil, rows_of_items
from litmus_pipeline.reading.code import extract
from litmus_pipeline.record.types import Call, Json, Kept


class CodeVeil(Veil[CodeStudy]):
    def kept(self, call: Call, about: Call | None) -> Kept:
        has_code = bool(extract(call.text, self.study.entry_points[call.item]))
        return replace(super().kept(call, about), facts={"has_code": has_code})

    def hide(self, then: CodeStudy, fields: Json) -> None:
        super().hide(then, fields)
        for task, (_, row) in zip(then.tasks, rows_of_items(then, fields), strict=True):
            if task.id in self.taken.items:
                row.update(entry_point="withheld", buggy="", prelude="", rehearsal=[], trial=then.trial(task))
            elif task.rehearsal:
                row["rehearsal"] = [text for text in task.rehearsal if text.strip() not in self.taken.texts]
