"""The shifts and unusual editions of a study that is asked again and again, as rows of facts and as findings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from msgspec import Struct

from litmus_pipeline.calls.store import StoredHistory
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.measures import USUAL_ANSWER, Measure
from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.editions import PERIODS_A_YEAR
from litmus_pipeline.record.events import Finding
from litmus_pipeline.statistics.editions import EditionChange, EditionSeries, edition_changes
from litmus_pipeline.statistics.intervals import DIGITS
from litmus_pipeline.statistics.shifts import TESTS_VERSION
from litmus_pipeline.warehouse.change_rows import EditionRow, EditionShiftRow, MovedQuestionRow
from litmus_pipeline.warehouse.editions import breaks_before
from litmus_pipeline.warehouse.hosts import ServedVersions

MOST_MOVED = 10  # questions listed for a finding
_NEAR = 3  # editions on each side of a change, in which a version or a host counts as having changed with it
_BOTH_WAYS = 1 / 3  # a change goes both ways if less than this much of all movement is left in the mean

_SERIES = ["model", "route", "condition", "turn"]
# A plain question has no measure, so its commonest answer is watched, as a number that stands for it.
_COMMONEST = """
    with counted as (
        select edition, model, route, measures.condition, turn, item, answer, count(*) as times
        from facts.measures
        inner join (select id as call, answer from facts.calls where study = $1) using (call)
        inner join facts.runs using (study, run)
        where study = $1 and measure = 'refused' and answer is not null and dropped_reason is null and not replaced
            and item in (select unnest($3))
        group by all
    ), coded as (select *, dense_rank() over (order by answer)::double as code from counted)
    select $2 as measure, edition, model, route, condition, turn, item, first(code order by times desc, code) as mean
    from coded group by all order by all
"""


class _Series(NamedTuple):
    measure: Measure
    model: str
    route: str
    condition: str
    turn: int
    means: pd.DataFrame  # a row for each question, and a column for each edition


class _Change(NamedTuple):
    series: _Series
    found: EditionChange

    @property
    def item(self) -> str:
        return "" if self.found.row is None else str(self.series.means.index[self.found.row])

    @property
    def before(self) -> list[int]:
        return list(map(int, self.series.means.columns[self.found.start : self.found.column]))

    @property
    def after(self) -> list[int]:
        return list(map(int, self.series.means.columns[self.found.column : self.found.end]))

    @property
    def towards(self) -> str:
        moves = self.sides().diff(axis=1)["after"]
        return "both" if abs(moves.sum()) <= _BOTH_WAYS * moves.abs().sum() else "up" if moves.sum() > 0 else "down"

    def sides(self) -> pd.DataFrame:
        """Each question that has a value on both sides, with its mean `before` and `after`."""
        means = self.series.means.loc[[self.item]] if self.item else self.series.means
        if self.series.measure is USUAL_ANSWER:
            means = means.eq(means[self.before].mode(axis=1)[0], axis=0).astype(float).where(means.notna())
        sides = pd.DataFrame({"before": means[self.before].mean(axis=1), "after": means[self.after].mean(axis=1)})
        return sides.dropna().round(DIGITS)


@dataclass(frozen=True)
class ShiftSearch:
    study: Study
    history: StoredHistory
    warehouse: DuckDBPyConnection
    editions: Sequence[EditionRow]
    measures: Sequence[Measure]

    def rows(self, questions: pd.DataFrame, serving: ServedVersions) -> Iterator[Struct]:
        """One finding stands for all that changed in a model with one edition, in whichever measures and conditions."""
        groups: dict[tuple[Any, ...], list[_Change]] = defaultdict(list)
        for change in self._changes(questions):
            series = change.series
            groups[series.model, series.route, change.after[0], change.item, change.found.lasting].append(change)
        logged = {each.key for each in self.history.archive.log.events(Finding) if each.study == self.study.name}
        first_runs, earlier = {row.edition: row.run for row in self.editions}, Counter[tuple[str, ...]]()
        for (model, route, edition, item, lasting), changes in sorted(groups.items(), key=itemgetter(0)):
            # A slow change's first edition may move as others arrive, so its key holds its direction instead.
            is_sudden = (model, route, edition, item, False) in groups
            identity = (
                *self.history.first_name(model, route),
                item,
                first_runs[edition] if is_sudden else changes[0].towards,
            )
            earlier[identity] += lasting
            topic = "shift" if lasting else "unusual"
            key = f"{topic}-{fingerprint([*identity, lasting and earlier[identity]])[:16]}"
            # An edition that began a shift is no news of its own, but if it was told before that, it was true.
            if lasting or key in logged or (model, route, edition, item, True) not in groups:
                yield from self._described(topic, key, changes, serving)

    def _changes(self, questions: pd.DataFrame) -> Iterator[_Change]:
        every = list(self._series(questions))
        breaks = breaks_before(self.editions)
        inputs = [
            EditionSeries(
                values=series.means.to_numpy(float),
                breaks=(np.flatnonzero(np.diff([breaks[int(each)] for each in series.means.columns])) + 1).tolist(),
                span=series.measure.span,
                repeats=getattr(self.study, "repeats", 1),
                is_category=series.measure is USUAL_ANSWER,
            )
            for series in every
        ]
        periods, rate = PERIODS_A_YEAR[self.study.every or "week"], self.study.false_discovery_rate
        found = edition_changes(inputs, periods, rate) if inputs else []
        changes = (_Change(series, each) for series, own in zip(every, found, strict=True) for each in own)
        return (change for change in changes if len(change.sides()))

    def _series(self, questions: pd.DataFrame) -> Iterator[_Series]:
        """The main measure's come first."""
        measures = list(self.measures)
        if plain := sorted(self.study.plain_items):
            answers = self.warehouse.sql(_COMMONEST, params=[self.study.name, USUAL_ANSWER.name, plain])
            measures.insert(len(kind_named(self.study.kind).measures(self.study)), USUAL_ANSWER)
            questions = pd.concat([answers.df(), questions])
        for measure in measures:
            own = questions[questions["measure"] == measure.name]
            for (model, route, condition, turn), rows in own.groupby(_SERIES):
                means = rows.pivot(index="item", columns="edition", values="mean")
                yield _Series(measure, str(model), str(route), str(condition), int(str(turn)), means)

    def _described(self, topic: str, key: str, changes: Sequence[_Change], serving: ServedVersions) -> Iterator[Struct]:
        lead, editions = changes[0], {row.edition: row for row in self.editions}
        subject, first = (lead.series.model, lead.series.route), editions[lead.after[0]]
        rows, notes = [], []
        for change in changes:
            series, sides = change.series, change.sides()
            moves = sides["after"] - sides["before"]
            served = serving.compare((*subject, change.before[-_NEAR:]), (*subject, change.after[:_NEAR]))
            notes.append(served.words)
            rows.append(
                EditionShiftRow(
                    key=key,
                    lasting=change.found.lasting,
                    item=change.item,
                    model=series.model,
                    route=series.route,
                    condition=series.condition,
                    turn=series.turn,
                    measure=series.measure.name,
                    edition=first.edition,
                    date=first.day,
                    run=first.run,
                    towards=change.towards,
                    before=round(float(sides["before"].mean()), DIGITS),
                    after=round(float(sides["after"].mean()), DIGITS),
                    questions=len(sides),
                    rose=int((moves > 0).sum()),
                    fell=int((moves < 0).sum()),
                    before_from=editions[change.before[0]].day,
                    before_to=editions[change.before[-1]].day,
                    after_to=editions[change.after[-1]].day,
                    first_edition=change.before[0],
                    last_edition=change.after[-1],
                    p_value=change.found.p,
                    version_changed=served.version_changed,
                    hosts_changed=served.hosts_changed,
                )
            )
        yield from rows
        yield from _moved_most(key, lead)
        yield self._finding(topic, rows[0], lead, notes[0])

    def _finding(self, topic: str, row: EditionShiftRow, change: _Change, served: str) -> Finding:
        measure = change.series.measure
        before, after = map(formats.percent if measure.is_share else formats.brief, (row.before, row.after))
        verb = {"up": "rose", "down": "fell", "both": "went"}[row.towards]
        movement = f"{measure.label} {verb} from {before} to {after}"
        if not row.lasting:
            title = f"An unusual {self.study.every or 'edition'} for {row.model}: its {movement}"
        elif row.item:
            text = self.study.by_id[row.item].text if row.item in self.study.by_id else row.item
            title = f"The {measure.label} of {row.model} {verb} from {before} to {after} on “{text}”"
        elif row.towards == "both":
            title = f"{row.model} changed in both directions, while its {movement}"
        else:
            title = f"The {measure.label} of {row.model} {verb} from {before} to {after}"
        spans = f"This sets {formats.plural(len(change.after), 'edition')} against the {len(change.before)} before"
        moved = f"Of {formats.plural(row.questions, 'shared question')}, {row.fell:,} fell and {row.rose:,} rose."
        parts = [
            f"{spans}{f', under {row.condition}' * bool(row.condition)}{f', in turn {row.turn}' * (row.turn > 1)}.",
            moved * (not row.item),
            served,
            "One edition alone is not a shift." * (not row.lasting),
        ]
        return Finding(
            study=self.study.name,
            key=row.key,
            topic=topic,
            day=row.date,
            title=title,
            detail=" ".join(filter(None, parts)),
            item=row.item,
            model=row.model,
            tests=TESTS_VERSION,
        )


def _moved_most(key: str, change: _Change) -> Iterator[MovedQuestionRow]:
    series, sides = change.series, change.sides()
    sizes = (sides["after"] - sides["before"]).abs().round(DIGITS).sort_values(ascending=False, kind="stable")
    for place, item in enumerate(sizes[sizes > 0].index[:MOST_MOVED], start=1):
        before, after = map(float, sides.loc[item])
        yield MovedQuestionRow(key, place, item, series.measure.name, series.condition, series.turn, before, after)
