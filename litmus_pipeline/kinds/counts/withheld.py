"""What a counts study keeps of withheld text: every count, under stand-ins for answers and for a grid's labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from litmus_pipeline.kinds.counts.answer_keys import Question
from litmus_pipeline.kinds.counts.answer_types import FoldedType
from litmus_pipeline.kinds.counts.grey import doubting_sentence
from litmus_pipeline.kinds.counts.grid import PLACEHOLDER, condition_of, read_condition
from litmus_pipeline.kinds.counts.prompts import labelled_answer, turning_answers
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.labels import replies_among
from litmus_pipeline.kinds.study import Item
from litmus_pipeline.kinds.withheld import PrivateStudy, WithheldFields, stand_in_options
from litmus_pipeline.reading import OTHER, joined
from litmus_pipeline.reading.free_text import fold
from litmus_pipeline.reading.numerals import exact_number
from litmus_pipeline.record.types import WITHHELD, Call, Json

_EVERY_QUESTION = ""  # stands for the id of a question where the study's own `variables` are meant


class CountsWithheldFields(WithheldFields[CountsStudy]):
    """Free text, or a name in a list, keeps its words only if something that is still published gives them too.

    A number stays, as does a step of the study's scale: the ask still counts with its value.
    """

    @property
    def depends_on_other_runs(self) -> bool:
        return self._has_free_text or self._grid_labels.has_neutral

    def facts(self, call: Call) -> Json:
        if call.role == "reader":
            return {"why": WITHHELD}
        return {"doubt": WITHHELD} if call.role == "answer" and doubting_sentence(call.text) else {}

    def shown(self, item: str, answer: str) -> str:
        kind, stand_ins = self.study.types[item], self._stand_ins_of(item)
        shown = [stand_ins.get(entry, entry) for entry in kind.entries_of(answer)]
        return joined(shown) if kind.name in ("several", "names") else shown[0]

    def _stand_ins_of(self, item: str) -> Mapping[str, str]:
        kind, options = self.study.types[item], self.study.by_id[item].options
        if isinstance(kind, FoldedType):
            return self._stand_ins[item]
        if item not in self.private.items or (kind.name == "scale" and None not in map(exact_number, options)):
            return {}
        return dict(zip(options, stand_in_options(options), strict=True))

    def condition(self, item: str, condition: str) -> str:
        if not self._grid_labels.has_neutral:
            return condition
        point, order = read_condition(condition)
        shown = {name: self._grid_labels.shown(item, name, label) for name, label in point.items()}
        return condition if shown == point else condition_of(shown, order)

    @staticmethod
    def blanks(study: CountsStudy, item: Item) -> Mapping[str, Iterable[str]]:
        return {f"{{{name}}}": values.values() for name, values in study.variables_of(item.id).items()}

    def hide(self, fields: Json) -> None:
        super().hide(fields)
        for question, row in self.withheld_rows(fields):
            assert isinstance(question, Question)
            self._hide_question(question, row, fields.get("grids", {}).get(question.id))
        self._hide_values(_EVERY_QUESTION, fields.get("variables", {}))
        for mark in fields.get("marks", ()):
            if (reply := self._replies.get(mark["reply"])) and reply.withheld:
                mark.update(quote=mark["quote"] and WITHHELD, why=WITHHELD)
        for label in fields.get("labels", ()):
            if (reply := self._replies.get(label["reply"])) and reply.withheld:
                label["values"] = {name: self._label(reply, cell) for name, cell in label["values"].items()}
        if self.study.aliases.rows and self._has_free_text:
            fields["aliases"]["rows"] = list(self._aliases(fields["aliases"]["rows"]))

    def _hide_question(self, question: Question, row: Json, grid: Json | None) -> None:
        kind, stand_ins = self.study.types[question.id], self._stand_ins_of(question.id)
        row["options"] = [stand_ins.get(option, option) for option in question.options]
        keys = [stand_ins.get(entry, entry) for answer in kind.right_answers for entry in kind.entries_of(answer)]
        row["answer_key"] = keys[0] if len(keys) == 1 else keys or None
        if grid:
            self._hide_values(question.id, grid["variables"])
            for end, answer in zip(("before", "after"), turning_answers(self.study, question.id), strict=False):
                grid["turning"][end] = self.shown(question.id, answer)

    def _hide_values(self, item: str, variables: Json) -> None:
        for name, values in variables.items():
            for value in values:
                if (label := self._grid_labels.shown(item, name, value["label"])) != value["label"]:
                    value.update(label=label, words=WITHHELD)

    @cached_property
    def _grid_labels(self) -> "_GridLabels":
        return _GridLabels(self.private)

    @cached_property
    def _has_free_text(self) -> bool:
        return any(isinstance(kind, FoldedType) for kind in self.study.types.values())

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
        return {reply.id: reply for reply in replies_among(self.private.calls(self.study))}

    @cached_property
    def _given(self) -> list[tuple[str, str, bool]]:
        """Each free-text answer and each name: its question, its words, and whether what gives it is withheld."""
        study = self.study
        free = {item: kind for item, kind in study.types.items() if isinstance(kind, FoldedType)}
        said = [(reply, answer) for reply in self._replies.values() for answer in (reply.answer, reply.extracted)]
        for label in study.labels:
            if reply := self._replies.get(label.reply):
                said += ((reply, labelled_answer(study, reply, cell)) for cell in label.values.values())
        given = [(reply.item, answer, bool(reply.withheld)) for reply, answer in said if reply.item in free]
        for item, kind in free.items():
            named = (*kind.right_answers, *turning_answers(study, item))
            given += ((item, answer, item in self.private.items) for answer in named)
        return [
            (item, entry, withheld)
            for item, answer, withheld in dict.fromkeys(given)
            if answer and answer != OTHER
            for entry in free[item].entries_of(answer)
        ]

    @cached_property
    def _stand_ins(self) -> dict[str, dict[str, str]]:
        """By question and answer."""
        still_given = {(item, answer) for item, answer, is_withheld in self._given if not is_withheld}
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for item, answer, _ in self._given:
            if (item, answer) not in still_given:
                found[item].setdefault(answer, f"[withheld answer {len(found[item]) + 1}]")
        return found

    @cached_property
    def _still_read(self) -> set[str]:
        """All that the published alias table is applied to, folded."""
        study = self.study
        texts = [call.text for call in self.private.calls(self.study) if not call.withheld]
        for label in study.labels:
            if reply := self._replies.get(label.reply):
                texts += (self._label(reply, cell) if reply.withheld else cell for cell in label.values.values())
        for question in (each for each in study.questions if each.id not in self.private.items):
            turning = study.grids[question.id].turning if question.id in study.grids else None
            texts += [*question.answer_keys, *((turning.before, turning.after) if turning else ())]
        # A number loses its separators only when it is folded alone.
        return {fold(text).replace(",", "") for text in set(texts)}


def _may_spell(text: str, spelling: str) -> bool:
    return all(word in text for word in spelling.replace(",", "").split())


class _GridLabels:
    """Neutral labels for the grid values that only withheld questions use, the same in every configuration."""

    def __init__(self, private: PrivateStudy[CountsStudy]) -> None:
        self._numbers: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)  # by question, variable and label
        self._own: set[tuple[str, str]] = set()  # each question, with each variable of its own grid
        self._in_use: set[tuple[str, str]] = set()  # each shared variable and label that a published text uses
        values: list[tuple[str, str, str]] = []
        for study in private.configurations if private.items else ():
            shown = [each for each in study.questions if each.id not in private.items]
            templates = [study.system or "", *(text for each in shown for text in (each.text, *each.options))]
            used = set(PLACEHOLDER.findall("\n".join(templates)))
            used.update(*map(study.follow_up_placeholders, shown))
            for name, own in study.variables.items():
                self._in_use.update((name, value.label) for value in own if name in used)
                values += ((_EVERY_QUESTION, name, value.label) for value in own)
            for item, grid in study.grids.items():
                self._own.update((item, name) for name in grid.variables)
                if item in private.items:
                    values += ((item, name, label) for name, labels in grid.words.items() for label in labels)
        for item, condition in private.imported_conditions if private.items else ():
            if item in private.items:
                values += ((item, name, label) for name, label in read_condition(condition)[0].items())
        for item, name, label in values:
            if (item, name) in self._own or (name, label) not in self._in_use:
                numbers = self._numbers[self._variable(item, name)]
                numbers.setdefault(label, len(numbers) + 1)
        self.has_neutral = bool(self._numbers)

    def shown(self, item: str, name: str, label: str) -> str:
        number = self._numbers.get(self._variable(item, name), {}).get(label)
        return f"[withheld value {number}]" if number else label

    def _variable(self, item: str, name: str) -> tuple[str, str]:
        return (item if (item, name) in self._own else _EVERY_QUESTION), name
