"""What a code study keeps of withheld text: whether a reply held code, and which executions count."""

from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.kinds.code.tasks import Task
from litmus_pipeline.kinds.withheld import WithheldFields
from litmus_pipeline.reading.code import extract
from litmus_pipeline.record.types import Call, Json


class CodeWithheldFields(WithheldFields[CodeStudy]):
    def facts(self, call: Call) -> Json:
        return {"has_code": bool(extract(call.text, self.study.entry_points[call.item]))}

    def hide(self, fields: Json) -> None:
        super().hide(fields)
        for task, row in self.withheld_rows(fields):
            assert isinstance(task, Task)
            row.update(entry_point="withheld", trial=self.study.trial(task))
