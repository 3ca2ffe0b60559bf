"""What a release changed, as a finding: overall and for each group of questions."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from litmus_pipeline.calls.store import StoredHistory
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.record.events import Finding
from litmus_pipeline.warehouse.hosts import ServedVersions

_PAIR = ["model", "route", "other_model", "other_route"]
_MOST_GROUPS = 3  # named in a finding


def release_findings(
    history: StoredHistory, measure: Measure, pairs: pd.DataFrame, questions: pd.DataFrame, serving: ServedVersions
) -> Iterator[Finding]:
    """One for each release that could be tested against the model before it, under the study's first condition."""
    first_days = questions.groupby(["model", "route"])["first_day"].min()
    for _, rows in pairs[pairs["p_value"].notna()].sort_values(["condition", "turn"], kind="stable").groupby(_PAIR):
        own: list[Any] = rows.to_dict("records")
        if not (whole := next((row for row in own if not row["split_by"]), None)):
            continue
        new, old = (whole["model"], whole["route"]), (whole["other_model"], whole["other_route"])
        groups = [
            row
            for row in sorted(own, key=lambda row: -abs(row["difference"]))
            if row["split_by"] and row["separated"] and all(row[key] == whole[key] for key in ("condition", "turn"))
        ]
        served = serving.compare((*old, [whole["other_edition"]]), (*new, [whole["edition"]]))
        by_group = [
            f"on the {row['questions']:,.0f} for {_group(row)} it {_movement(measure, row)}"
            for row in groups[:_MOST_GROUPS]
        ]
        overall = f"On {formats.plural(int(whole['questions']), 'shared question')} it {_movement(measure, whole)}"
        overall += f", under {whole['condition']}" * bool(whole["condition"])
        overall += "" if whole["separated"] else ", which is no clear change"
        yield Finding(
            study=history.name,
            key=f"release-{fingerprint([history.first_name(*new), history.first_name(*old)])[:16]}",
            topic="release",
            day=max(first_days[new], first_days[old]),
            title=_title(measure, whole, groups),
            detail=f"{'; '.join([overall, *by_group])}. {served.of_hosts * bool(served.hosts_changed)}".strip(),
            model=whole["model"],
        )


def _title(measure: Measure, whole: Mapping[str, Any], groups: list[Any]) -> str:
    label = measure.label if whole["measure"] == measure.name else whole["measure"]
    lead = whole if whole["separated"] or not groups else groups[0]
    if not lead["separated"]:
        return f"The {label} of {whole['model']} is not clearly different from that of {whole['other_model']}"
    way, where = "higher" if lead["difference"] > 0 else "lower", "" if lead is whole else f" for {_group(lead)}"
    return f"{whole['model']} has a {way} {label} than {whole['other_model']}{where}"


def _group(row: Mapping[str, Any]) -> str:
    return f"the {row['split_by']} {row['split_value']}" if row["split_value"] else f"no {row['split_by']}"


def _movement(measure: Measure, row: Mapping[str, Any]) -> str:
    show = formats.percent if measure.is_share and row["measure"] == measure.name else formats.brief
    return f"went from {show(row['other_value'])} to {show(row['value'])}"
