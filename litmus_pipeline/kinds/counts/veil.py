"""What a counts study keeps of withheld text: every count, under a stand-in where the answer's words must go."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from litmus_pipeline.kinds.counts.answer_keys import Question
from litmus_pipeline.kinds.counts.grey import doubting_sentence
from litmus_pipeline.kinds.counts.grid import PLACEHOLDER
from litmus_pipeline.kinds.counts.prompts import counted_key, labelled_answer, turning_answers
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.labels import replies_among
from litmus_pipeline.kinds.short_answers import ShortAnswerVeil
from litmus_pipeline.kinds.veil import rows_of_items, stand_in_options
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.free_text import fold
from litmus_pipeline.record.types import WITHHELD, Call, Json, Kept


class CountsVeil(ShortAnswerVeil[CountsStudy]):
    """An answer in free text keeps its words only if something that is still published gives the same answer."""

    @property
    def spans_runs(self) -> bool:
        return any(not question.options for question in self.study.questions)

    def kept(self, call: Call, about: Call | None) -> Kept:
        kept = super().kept(call, about)
        if call.role != "answer":
            return kept
        answer = self.shown(call.item, call.answer or OTHER)
        return replace(kept, answer=answer, facts={"doubts": doubting_sentence(call.text) is not None})

    def shown(self, item: str, answer: str) -> str:
        if options := self.study.by_id[item].options:
            is_hidden = item in self.taken.items and answer in options
            return stand_in_options(options)[options.index(answer)] if is_hidden else answer
        return self._stand_ins[item].get(answer, answer)

    def hide(self, then: CountsStudy, fields: Json) -> None:
        super().hide(then, fields)
        for question, (_, row) in zip(then.questions, rows_of_items(then, fields), strict=True):
            if question.id in self.taken.items:
                self._hide_question(then, question, row, fields.get("grids", {}).get(question.id))
        if self.taken.items:
            still_shown = (each for each in then.questions if each.id not in self.taken.items)
            templates = [then.system or "", *(text for each in still_shown for text in (each.text, *each.options))]
            used = set(PLACEHOLDER.findall("\n".join(templates)))
            _hide_words({name: values for name, values in fields.get("variables", {}).items() if name not in used})
        for mark in fields.get("marks", ()):
            if (reply := self._replies.get(mark["reply"])) and reply.withheld:
                mark.update(quote=mark["quote"] and WITHHELD, why=WITHHELD)
        for label in fields.get("labels", ()):
            if (reply := self._replies.get(label["reply"])) and reply.withheld:
                label["values"] = {name: self._label(reply, cell) for name, cell in label["values"].items()}
        if then.aliases.rows and self.spans_runs:
            fields["aliases"]["rows"] = list(self._aliases(fields["aliases"]["rows"]))

    def _hide_question(self, then: CountsStudy, question: Question, row: Json, grid: Json | None) -> None:
        options = dict(zip(question.options, row["options"], strict=True))
        stand_ins = options or self._stand_ins[question.id]
        if question.answer_key is not None:
            row["answer_key"] = stand_ins.get(counted_key(then, question) or "")
        if grid:
            _hide_words(grid["variables"])
            for end, answer in zip(("before", "after"), turning_answers(then, question.id), strict=False):
                grid["turning"][end] = stand_ins.get(answer, WITHHELD)

    def _label(self, reply: Call, cell: str) -> str:
        answer = labelled_answer(self.study, reply, cell)
        if answer is None:
            return WITHHELD
        return cell if (shown := self.shown(reply.item, answer)) == answer else shown

    def _aliases(self, rows: list[Json]) -> Iterator[Json]:
        """Without the answers, and the spellings, that only withheld replies gave."""
        still_given = {answer for _, answer, is_withheld in self._given if not is_withheld}
        gone = {answer for stand_ins in self._stand_ins.values() for answer in stand_ins} - still_given
        withheld = "\n".join(fold(reply.text) for reply in self._replies.values() if reply.withheld)
        for row in (row for row in rows if row["answer"] not in gone):
            spelling = fold(row["alias"])
            is_theirs = spelling in withheld and not any(_may_spell(text, spelling) for text in self._still_read)
            yield row | {"alias": row["answer"]} if is_theirs else row

    @cached_property
    def _replies(self) -> dict[str, Call]:
        return {reply.id: reply for reply in replies_among(self.taken.calls)}

    @cached_property
    def _given(self) -> list[tuple[str, str, bool]]:
        """Each answer in free text: its question, its words, and whether what gives it is withheld."""
        study = self.study
        free = {question.id: question for question in study.questions if not question.options}
        said = [(reply, answer) for reply in self._replies.values() for answer in (reply.answer, reply.extracted)]
        for label in study.labels:
            if reply := self._replies.get(label.reply):
                said += ((reply, labelled_answer(study, reply, cell)) for cell in label.values.values())
        given = [(reply.item, answer, bool(reply.withheld)) for reply, answer in said if reply.item in free]
        for item, question in free.items():
            named = (counted_key(study, question), *turning_answers(study, item))
            given += ((item, answer, item in self.taken.items) for answer in named)
        return [
            (item, answer, withheld) for item, answer, withheld in dict.fromkeys(given) if answer and answer != OTHER
        ]

    @cached_property
    def _stand_ins(self) -> dict[str, dict[str, str]]:
        """By question and answer."""
        still_given = {(item, answer) for item, answer, is_withheld in self._given if not is_withheld}
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for item, answer, _ in self._given:
            if (item, answer) not in still_given:
                found[item][answer] = f"[withheld answer {len(found[item]) + 1}]"
        return found

    @cached_property
    def _still_read(self) -> set[str]:
        """All that the published alias table is applied to, folded."""
        study = self.study
        texts = [call.text for call in self.taken.calls if not call.withheld]
        for label in study.labels:
            if reply := self._replies.get(label.reply):
                texts += (self._label(reply, cell) if reply.withheld else cell for cell in label.values.values())
        for question in (each for each in study.questions if each.id not in self.taken.items):
            turning = study.grids[question.id].turning if question.id in study.grids else None
            texts += [question.answer_key or "", *((turning.before, turning.after) if turning else ())]
        # A number loses its separators only when it is folded alone.
        return {fold(text).replace(",", "") for text in set(texts)}


def _may_spell(text: str, spelling: str) -> bool:
    return all(word in text for word in spelling.replace(",", "").split())


def _hide_words(variables: Json) -> None:
    for values in variables.values():
        for value in values:
            value["words"] = WITHHELD
