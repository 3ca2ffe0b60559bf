"""The front page, which leads with what changed."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.record.events import Finding
from litmus_pipeline.site.kit import Page, Rows, StudyView, grouped, links
from litmus_pipeline.site.pages.findings import News

FINDINGS = 5
RUNS = 5
STRIPS = 6
DAYS_EACH_SIDE = 35

# What was said to the finding's question, or failing one by its model, on the days around it.
_SAID = """
    with said as (
        select item, model, route, day, run, run_order, answer, simulated, day >= $4 as since
        from answers
        where study = $1 and outcome = 'reply' and if($2 = '', model = $3, item = $2)
    ),
    days as (
        select day from (select distinct day, since from said)
        qualify row_number() over (partition by since order by abs(day - $4)) <= $5
    )
    select
        item, model, route, day, since, arg_max(run, run_order) as run, bool_or(simulated) as simulated,
        count(*) as replies, count(*) filter (answer = 'YES') as yes, count(*) filter (answer = 'NO') as "no"
    from said inner join days using (day)
    group by item, model, route, day, since
    order by item, model, route, day
"""


class Evidence(NamedTuple):
    view: StudyView[Any]
    strips: list[Rows]  # each one model's answers to one question, day by day
    left_out: int
    before: list[date]
    since: list[date]
    routes: bool  # whether a model's name is not enough to tell its strips apart


def front_page(profile: Profile, views: Sequence[StudyView[Any]], news: Sequence[News]) -> Page:
    # Measurements come before rehearsals.
    newest = sorted(news, key=lambda each: each.simulated)[:FINDINGS]
    lead = next((each for each in newest if not each.finding.withdrawn), None)
    # Each study's latest run: a daily study would otherwise crowd out the rest.
    runs = [(view, view.table("runs")[-1]) for view in views if view.table("runs")]
    context = {
        "views": sorted(views, key=lambda view: (not view.runs, bool(view.simulated))),
        "lead": lead,
        "evidence": lead and _evidence(next(view for view in views if view.name == lead.finding.study), lead.finding),
        "news": [each for each in newest if each is not lead],
        "findings": len(news),
        "runs": sorted(runs, key=lambda pair: pair[1]["day"], reverse=True)[:RUNS],
        "models": len({name for view in views for name in view.members}),
        "replies": sum(row["replies"] for view in views for row in view.table("models")),
        "days": len({run.day for view in views for run in view.runs}),
    }
    return Page(links.FRONT, "front.html", profile.title, context)


def _evidence(view: StudyView[Any], finding: Finding) -> Evidence | None:
    """Every model on the finding's question, or for a whole model the questions on which it moved most."""
    said = view.published.query(_SAID, [view.name, finding.item, finding.model, finding.day, DAYS_EACH_SIDE])
    strips = grouped(said, "item", "model", "route").values()
    shown: list[Rows] = sorted(strips, key=lambda rows: (rows[0]["model"] != finding.model, -_movement(rows)))[:STRIPS]
    days = sorted(grouped(said, "day"))
    before, since = [day for day in days if day < finding.day], [day for day in days if day >= finding.day]
    if not (before and since):
        return None
    routes = len(grouped(said, "model", "route")) > len(grouped(said, "model"))
    return Evidence(view, shown, len(strips) - len(shown), before, since, routes)


def _movement(strip: Rows) -> float:
    sides = grouped(strip, "since").values()
    shares: list[float] = [sum(row["yes"] for row in side) / sum(row["replies"] for row in side) for side in sides]
    return max(shares) - min(shares)
