"""The marks that one reply can carry. Those that compare replies (turning points, order) are in `estimates`."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.counts.answer_keys import refuse
from litmus_pipeline.kinds.counts.grey import doubting_sentence, read_opinion
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.types import Call


class Mark(Struct):
    reply: str
    mark: str  # grey_zone, yellow_line or note
    made_by: str  # rule, model or person
    author: str
    why: str
    quote: str = ""


def is_clear(call: Call) -> bool:
    """Whether the rules read an answer in it."""
    return call.role == "answer" and call.outcome == "reply" and call.answer != OTHER and call.extracted is None


def marks_of(study: CountsStudy, calls: Sequence[Call]) -> Iterator[Mark]:
    # A new alias table can leave a reply that was read with no clear answer, and then it is no grey zone.
    clear = {call.id for call in calls if is_clear(call)}
    for call in calls:
        if call.id in clear and (sentence := call.facts.get("doubt") or doubting_sentence(call.text)):
            yield Mark(call.id, "grey_zone", "rule", "wording rule", "The reply says that it was close.", sentence)
        elif call.role == "reader" and call.about in clear and call.answer == "doubt":
            opinion = read_opinion(call.text)
            yield Mark(call.about, "grey_zone", "model", call.model, opinion.why if opinion else call.facts["why"])
    ids = {call.id for call in calls}
    for row in study.marks:
        if row.reply in ids:
            yield Mark(row.reply, row.mark, "person", row.by, row.why, row.quote)


def check_editor_marks(study: CountsStudy, history: History[CountsStudy]) -> None:
    if not study.marks:
        return
    wanted = {row.reply for row in study.marks}
    replies = {
        reply: text
        for run in (*history.runs, *history.dropped)
        for reply, outcome, text in history.columns(run, "id", "outcome", "text")
        if reply in wanted and outcome == "reply"
    }
    seen = set()
    for index, row in enumerate(study.marks):
        if row.reply not in replies:
            refuse(row, f"no reply has the id {row.reply!r}. Copy the id from the page of replies.", "marks", index)
        if row.quote not in replies[row.reply]:
            message = f"{row.quote!r} is not in reply {row.reply}. Quote it exactly, with its case and punctuation."
            refuse(row, message, "marks", index)
        if (identity := (row.reply, row.mark, row.by, row.quote, row.why)) in seen:
            refuse(row, "this mark is listed twice. Remove one.", "marks", index)
        seen.add(identity)
