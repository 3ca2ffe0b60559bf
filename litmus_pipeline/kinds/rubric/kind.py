"""The rubric kind: what is asked, how it is read, and the facts that dbt counts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from litmus_pipeline.errors import Where
from litmus_pipeline.kinds.base import Evidence, History, ImportedVote, Kind, ReadingTable, Recount
from litmus_pipeline.kinds.conversations import check_turns_unchanged, with_follow_ups
from litmus_pipeline.kinds.labels import Labelled, Values
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.kinds.rubric import ballots, guards, labels, points, rehearsal, rows, scoring
from litmus_pipeline.kinds.rubric.agreement import agreement_intervals
from litmus_pipeline.kinds.rubric.imports import votes_from_rows
from litmus_pipeline.kinds.rubric.recount import recount_tables
from litmus_pipeline.kinds.rubric.study import IMPORTED, NO_SKILL, RubricStudy
from litmus_pipeline.kinds.rubric.withheld import RubricWithheldFields
from litmus_pipeline.kinds.turns import conversation
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call

if TYPE_CHECKING:
    from pandas import DataFrame


class Rubric(Kind[RubricStudy], Labelled[RubricStudy]):
    study_type = RubricStudy
    tagline = "Replies scored by judges"
    withheld_fields = RubricWithheldFields
    facts = rows.FACTS
    reading_tables = (
        ReadingTable("votes", ("vote",), "fields", "status in ('valid', 'invalid')"),
        ReadingTable("verdicts", ("call", "field"), "(value, words)", "decided_by = 'code'"),
    )

    def check(self, study: RubricStudy) -> None:
        guards.check_panel(study)

    def check_history(self, study: RubricStudy, history: History[RubricStudy]) -> None:
        guards.check_unchanged(study, history)
        guards.check_no_options(study, history)
        check_turns_unchanged(study, history)
        self.read_labels(study, study.labels, history)

    def plan(self, study: RubricStudy, run: Run, history: History[RubricStudy]) -> Iterator[Ask]:
        systems = {NO_SKILL: None} | {name: skill.text for name, skill in study.conditions.items()}
        questions = [(each, study.follow_ups_to(each.id)) for each in study.questions if not each.retired]
        for condition, system in systems.items():
            for model in study.models:
                made_up = rehearsal.made_up_replies(study, model, condition)
                for (item, follow_ups), n in product(questions, range(study.repeats)):
                    first = study.ask(
                        run, item.id, model, item.text, condition=condition, repeat=n, system=system, rehearsal=made_up
                    )
                    yield from conversation(first, follow_ups)

    def parse(self, study: RubricStudy, call: Call) -> str | None:
        """A valid vote as JSON. A contestant's reply has no short answer: it has a score."""
        ballot = ballots.read_ballot(study.fields, call) if call.role == "judge" else None
        return None if ballot is None else json.dumps(ballot, ensure_ascii=False)

    def is_reviewed(self, study: RubricStudy) -> bool:
        return bool(study.fields)

    def review(self, study: RubricStudy, run: Run, calls: Sequence[Call]) -> Iterator[Ask]:
        said = {each.id: [each.text, *study.follow_ups_to(each.id)] for each in study.questions}
        turns = {call.slot: call for call in calls if call.role == "answer" and said[call.item][1:]}
        has_imported_panel = {call.about for call in calls if call.role == "judge" and call.condition == IMPORTED}
        system, schema, judges = ballots.instructions(study), ballots.schema(study), study.live_judges
        retired = {judge for judge in study.judges if study.roster[judge].retired}
        # A retired judge's vote stands, and keeps its maker's seat on that reply.
        filled = {
            (vote.about, study.maker_of(vote.model).casefold())
            for vote in calls
            if vote.model in retired and vote.outcome == "reply" and vote.condition == study.judge_prompt.version
        }
        for reply in calls:
            if reply.role != "answer" or reply.outcome != "reply" or reply.id in has_imported_panel:
                continue
            earlier = [turns[slot] for slot in reply.slot.earlier_turns if slot in turns]
            shown = [(said[reply.item][call.turn - 1], call.text) for call in earlier]
            exhibit = ballots.exhibit(study, said[reply.item][reply.turn - 1], reply, shown)
            quoted = {call.id: call.text for call in (*earlier, reply)} if turns else {}
            for judge in (judge for judge in judges if (reply.id, study.maker_of(judge).casefold()) not in filled):
                is_simulated = study.roster[judge].api == "simulated"
                ask = study.ask(
                    run,
                    reply.item,
                    judge,
                    exhibit,
                    role="judge",
                    condition=study.judge_prompt.version,
                    repeat=reply.repeat,
                    about=reply.id,
                    system=system,
                    schema=schema,
                    max_tokens=study.judge_max_tokens,
                    rehearsal=[rehearsal.made_up_vote(study, reply, judge)] if is_simulated else (),
                )
                yield replace(ask, quoted=quoted)

    def measures(self, study: RubricStudy) -> list[Measure]:
        score = Measure(
            "score",
            "mean score",
            *points.score_range(study),
            ranked=True,
            can_collapse=bool(study.caps) or study.errors_stand or any(check.zero_if for check in study.checks),
            tied_within=study.tied_within,
            flat_within=study.flat_within,
        )
        return [score, *([Measure("headline", "share that meets the headline")] if study.headline else [])]

    def score(self, study: RubricStudy, run: Run, calls: Sequence[Call]) -> Iterable[Struct]:
        return scoring.score_run(study, calls)

    def summarise(self, study: RubricStudy, history: History[RubricStudy]) -> Iterable[Struct]:
        return scoring.describe_rules(study)

    def rules(self, study: RubricStudy) -> object:
        return study.model_dump(mode="json", exclude={"labels", "tied_within", "flat_within"})

    def estimate(self, study: RubricStudy, history: History[RubricStudy], evidence: Evidence) -> Iterator[Struct]:
        yield from agreement_intervals(evidence)
        if study.labels:
            yield from labels.against_labels(study, self.read_labels(study, study.labels, history), evidence)

    def label_fields(self, study: RubricStudy) -> dict[str, str]:
        return {name: labels.allowed(field) for name, field in study.fields.items()}

    def label_question(self, study: RubricStudy, reply: Call) -> str:
        return with_follow_ups(study.by_id[reply.item].text, study.follow_ups_to(reply.item)[: reply.turn - 1])

    def read_label(self, study: RubricStudy, reply: Call, field: str, cell: str) -> Values | None:
        return labels.read_cell(study.fields[field], cell)

    def recount(self, study: RubricStudy, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterable[Recount]:
        return recount_tables(study, calls, facts)

    def imported_votes(
        self, study: RubricStudy, rows: Sequence[tuple[Where, Mapping[str, Any]]], replies: Sequence[Call]
    ) -> Iterable[ImportedVote]:
        return votes_from_rows(study, rows, replies)


KIND = Rubric()
