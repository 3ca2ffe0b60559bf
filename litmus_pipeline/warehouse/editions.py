"""A study's editions in order, and the breaks at which its judges, its rubric or its extractor changed."""

from collections import defaultdict
from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from litmus_pipeline.calls.store import StoredHistory
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.conversations import most_turns
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.warehouse.change_rows import EditionRow

_JUDGES = """
    select distinct run, model, coalesce(served_model, ''), source <> '' or role = 'extractor'
    from facts.calls where study = ? and role = ? and outcome = 'reply'
"""


def _turns_by_edition(study: Study, warehouse: DuckDBPyConnection) -> dict[int, dict[str, int]]:
    """How many turns each question had."""
    query = """
        select edition, item, max(turn) from facts.calls inner join facts.runs using (study, run)
        where study = ? and role = 'answer' and dropped_reason is null group by all
    """
    turns = defaultdict[int, dict[str, int]](dict)
    for edition, item, count in warehouse.execute(query, [study.name]).fetchall() if most_turns(study) > 1 else ():
        turns[edition][item] = count
    return turns


def watched_editions(study: Study, history: StoredHistory, warehouse: DuckDBPyConnection) -> list[EditionRow]:
    """Oldest first. There are none unless the study has `every`, or has been asked again."""
    runs = sorted(history.runs, key=lambda run: (run.edition, run.day))
    if not (study.every or len({run.edition for run in runs}) > 1):
        return []
    scored_by = {run.id: history.store.study_for(run) for run in runs}
    settings, served = defaultdict[int, set[str]](set), defaultdict[int, set[tuple[str, str]]](set)
    for run in runs:
        settings[run.edition].add(fingerprint(scored_by[run.id].instrument))
    role = "extractor" if study.extractions_count else "judge"
    for run_id, judge, version, always_counts in warehouse.execute(_JUDGES, [study.name, role]).fetchall():
        if run_id in scored_by and (always_counts or judge in scored_by[run_id].roster):
            served[history.archive.runs[run_id].edition].add((judge, version))
    rows: list[EditionRow] = []
    last_served, turns = set[tuple[str, str]](), _turns_by_edition(study, warehouse)
    for run in runs:
        if rows and rows[-1].edition == run.edition:
            continue
        now, reason = served[run.edition] or last_served, None
        if rows and settings[run.edition] != settings[rows[-1].edition]:
            reason = "the judges or the rubric changed"
        elif rows and any(turns[run.edition].get(item, n) != n for item, n in turns[rows[-1].edition].items()):
            reason = "the number of turns changed"
        elif last_served and now != last_served:
            is_same_panel = dict(now).keys() == dict(last_served).keys()
            reason = "a judge's served version changed" if is_same_panel else "other judges voted"
            reason = "the extractor or its served version changed" if study.extractions_count else reason
        rows.append(EditionRow(run.edition, run.day, run.id, reason))
        last_served = now
    return rows


def breaks_before(editions: Sequence[EditionRow]) -> dict[int, int]:
    """For each edition, the number of breaks up to it. Two are comparable if theirs are equal."""
    counts, total = {}, 0
    for row in editions:
        counts[row.edition] = total = total + bool(row.break_reason)
    return counts
