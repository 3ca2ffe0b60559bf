"""The front page, which opens with what changed, and then gives each study's finding."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.pagekit import Page, Rows, StudyView, grouped, links, releases, trends
from litmus_pipeline.kinds.pagekit.catalogue import Chart
from litmus_pipeline.publishing.pages.articles import ArticlePage
from litmus_pipeline.publishing.pages.findings import News
from litmus_pipeline.record.events import Finding

ARTICLES = 3
FINDINGS = 5
RUNS = 5
STRIPS = 6
DAYS_EACH_SIDE = 35

# What each model said on the days around a finding, to its question or, if it has none, to every question.
_SAID = """
    with said as not materialized (
        select model, route, day, run, run_order, answer, simulated, day >= $3 as since
        from stg_calls
        where study = $1 and role = 'answer' and outcome = 'reply' and $2 in ('', item)
    ),
    days as (
        select day from (select distinct day, since from said)
        qualify row_number() over (partition by since order by abs(day - $3)) <= $4
    )
    select
        model, route, day, arg_max(run, run_order) as run, bool_or(simulated) as simulated,
        count(*) as replies, count(*) filter (answer = 'YES') as yes, count(*) filter (answer = 'NO') as "no"
    from said inner join days using (day)
    group by model, route, day
    order by model, route, day
"""


class ShiftStrips(NamedTuple):
    view: StudyView[Any]
    strips: Sequence[Rows]  # each one model's answers over one route, day by day
    left_out: int
    before: list[date]
    since: list[date]
    routes: bool  # whether a model's name is not enough to tell its strips apart


def front_page(
    profile: Profile, views: Sequence[StudyView[Any]], news: Sequence[News], articles: Sequence[ArticlePage]
) -> Page:
    # Measurements come before rehearsals.
    newest = sorted(news, key=lambda each: each.simulated)[:FINDINGS]
    lead = next((each for each in newest if not each.finding.withdrawn), None)
    lead_view = next((view for view in views if lead and view.name == lead.finding.study), None)
    # Each study's latest run: a daily study would otherwise crowd out the rest.
    runs = [(view, view.table("runs")[-1]) for view in views if view.table("runs")]
    models = {name for view in views for name, row in view.members.items() if not row["retired"]}
    context = {
        "views": sorted(views, key=lambda view: (not view.runs, bool(view.simulated))),
        "lead": lead,
        "lead_view": lead_view,
        "evidence": lead and lead_view and _evidence(lead_view, lead.finding),
        "chart": lead and lead_view and _chart(lead_view, lead.finding),
        "news": [each for each in newest if each is not lead],
        "findings": len(news),
        "runs": sorted(runs, key=lambda pair: pair[1]["day"], reverse=True)[:RUNS],
        "models": len(models),
        "replies": sum(row["replies"] for view in views for row in view.table("models")),
        "simulated_replies": sum(row["replies"] for view in views for row in view.table("models") if row["simulated"]),
        "simulated_models": len(models & {name for view in views for name in view.simulated}),
        "articles": articles[:ARTICLES],
        "more_articles": len(articles[ARTICLES:]),
        "days": len({run.day for view in views for run in view.runs}),
    }
    return Page(links.FRONT, "front.html", profile.title, context)


def _chart(view: StudyView[Any], finding: Finding) -> Chart | None:
    if finding.topic == "release":
        return next((draw() for draw in releases.catalogue(view).values()), None)
    own = (change for change in trends.changes(view) if change.finding.key == finding.key)
    return next((trends.chart_of(view, change) for change in own), None)


def _evidence(view: StudyView[Any], finding: Finding) -> ShiftStrips | None:
    if finding.topic == "release" or not kind_named(view.study.kind).bound_to_day:
        return None
    if any(row["both_ways"] and row["key"] == finding.key for row in view.table("shifts")):
        return None  # the shares that the strips draw did not move
    said = view.published.query(_SAID, [view.name, finding.item, finding.day, DAYS_EACH_SIDE])
    days = sorted(grouped(said, "day"))
    before, since = [day for day in days if day < finding.day], [day for day in days if day >= finding.day]
    if not (before and since):
        return None
    strips = sorted(grouped(said, "model", "route").values(), key=lambda rows: rows[0]["model"] != finding.model)
    routes = len(strips) > len(grouped(said, "model"))
    return ShiftStrips(view, strips[:STRIPS], len(strips[STRIPS:]), before, since, routes)
