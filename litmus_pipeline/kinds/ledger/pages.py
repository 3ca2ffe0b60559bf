"""A ledger's pages: question cards, a page for each question, and the logs of drifts, shifts and versions."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

from litmus_pipeline.kinds.ledger import charts
from litmus_pipeline.kinds.ledger.charts import DRIFTED, Names, View
from litmus_pipeline.kinds.ledger.question_charts import QuestionCharts
from litmus_pipeline.kinds.ledger.study import Pattern
from litmus_pipeline.kinds.pagekit import Fragment, Page, ReplyFacts, Row, Rows, formats, grouped, paged, results
from litmus_pipeline.kinds.pagekit.catalogue import chart_id
from litmus_pipeline.kinds.pagekit.page import paged_from_end
from litmus_pipeline.kinds.pagekit.selection import query
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.record.events import Finding, Run

catalogue = charts.catalogue

# Each keeps a page under 1 MB.
_ANSWERS_A_PAGE = 1200
_LOG_ROWS_A_PAGE = 400

# Pages list only the latest drifts, so that they do not grow with the years. The viewer has them all.
_DRIFTS_A_QUESTION = 3
_DRIFTS_IN_THE_LOG = 200

_NEWEST = "order by date desc, run_order desc, item, model, route, repeat desc"
_LATEST_DRIFTS = f"from ledger_drifts where study = $1 {_NEWEST} limit $2"
_DRIFTS_BY_QUESTION = f"""
    select item, model, route, date, "before", before_reason, before_run, before_call, "after", after_reason, run, call,
        version_changed
    from ledger_drifts where study = $1 qualify row_number() over (partition by item {_NEWEST}) <= $2 {_NEWEST}
"""
_DRIFTS_OF_RUN = 'select call, "before", version_changed from ledger_drifts where study = $1 and run = $2'
_DRIFT_STAMPS = """
    select run, bit_xor(md5_number_lower(concat(call, "before", version_changed)))::text as stamp
    from ledger_drifts where study = $1 group by run
"""


class Pair(NamedTuple):
    original: str
    reframed: str
    rows: Rows
    flipped: list[str]


def pages(view: View) -> Iterator[Page]:
    name = Names(view)
    pairs = _pairs(view, name)
    size = max(10, min(300, _ANSWERS_A_PAGE // (len(view.table("overview")) + 1)))
    yield from _question_lists(view, name, size)
    yield from _question_pages(view, name, pairs)
    log = {"rows": _latest_drifts(view, _DRIFTS_IN_THE_LOG), "drifts": _drift_count(view)}
    yield view.page(
        view.path("drifts"), "ledger/drifts.html", "Drift log", chart=charts.daily(view, name), name=name, **log
    )
    for table in ("shifts", "versions"):
        for part in paged_from_end(view.path(table), view.table(table), _LOG_ROWS_A_PAGE // 2):
            yield view.page(
                part.path,
                f"ledger/{table}.html",
                table.capitalize(),
                part=part,
                name=name,
                version_link=partial(_version_link, view),
            )
    yield view.page(
        view.path("unconfirmed"),
        "ledger/unconfirmed.html",
        "Unconfirmed changes",
        name=name,
        most=_LOG_ROWS_A_PAGE // 2,
        unusual_link=partial(_unusual_link, view),
    )
    if pairs:
        for some in paged(view.path("pairs"), pairs, size // 2):
            yield view.page(some.path, "ledger/pairs.html", "Reframed pairs", part=some, name=name)


def sections(view: View) -> list[tuple[str, ...]]:
    changes = [("Shifts", "shifts"), ("Unconfirmed", "unconfirmed"), ("Versions", "versions"), ("Drift log", "drifts")]
    pairs = [("Reframed pairs", view.path("pairs"))] if view.table("pairs") else []
    return [*pairs, *((label, view.path(page), "Changes") for label, page in changes)]


def finding(view: View) -> str | None:
    asked = [row for row in view.table("questions") if row["replies"] and row["state"] != "retired"]
    if not asked:
        return None
    questions, disputed = formats.plural(len(asked), "question"), sum(bool(row["disagree"]) for row in asked)
    if sum(not row["retired"] for row in view.table("overview")) > 1:
        opening = f"The models clearly disagree on {disputed or 'none'} of {questions}"
    else:
        opening = f"One model has been asked {questions}"
    if not (shifts := view.table("shifts")):
        return f"{opening}, and no answer has changed by more than noise explains."
    last = max(shifts, key=lambda row: row["date"])
    where = f"on “{clip(view.items[last['item']].text, 90)}”" if last["item"] else "across all questions"
    how = "both ways" if last["both_ways"] else f"towards {last['towards']}"
    stop = "." * (not last["item"])
    return f"{opening}, and from {formats.day(last['date'])} {Names(view)(last)} shifted {how} {where}{stop}"


def finding_path(view: View, found: Finding) -> str | None:
    """The change itself: the chart of a question's shift, or the model's rows in a log."""
    if found.item:
        return f"{view.item(found.item)}#{chart_id('timeline', found.item)}" if found.item in view.items else None
    if found.topic == "unusual":
        return f"{view.path('unconfirmed')}#unusual-days"
    log = "versions" if found.topic == "version" else "shifts"
    return f"{view.path(log)}?{urlencode({f'{log}.model': found.model})}"


def replies_behind(view: View, row: Row) -> dict[str, object]:
    """An estimate covers the model's current version."""
    versions = view.grouped("version_overview", "model", "route")[row["model"], row["route"]]
    latest = max(versions, key=lambda each: (each["last_day"], each["first_day"]))
    return {"edition": None, "condition": None, "outcome": "reply", **(_version(latest) if versions[1:] else {})}


def replies_counted(view: View, row: Row) -> dict[str, object]:
    return {"answer": "YES"}


def teaser(view: View) -> Fragment:
    return view.fragment(
        "ledger/teaser.html", name=Names(view), rows=_latest_drifts(view, 2), drifts=_drift_count(view)
    )


def model_section(view: View, model: str) -> Fragment | None:
    if model not in view.grouped("overview", "model"):
        return None
    rows = {table: view.grouped(table, "model").get(model, []) for table in ("overview", "shifts", "versions")}
    return view.fragment(
        "ledger/model.html", name=Names(view), model=model, version_link=partial(_version_link, view), **rows
    )


def method(view: View) -> Fragment:
    parse = view.study.parse
    return view.fragment("ledger/method.html", pattern=parse.pattern if isinstance(parse, Pattern) else None)


def reply_facts(view: View, run: Run) -> ReplyFacts:
    return {
        row["call"]: {**DRIFTED, "Said before": row["before"], "New version": "yes" if row["version_changed"] else None}
        for row in view.published.query(_DRIFTS_OF_RUN, [view.name, run.id])
    }


def facts_stamps(view: View) -> dict[str, str]:
    """A drift rests on an earlier run, so a run's facts can change while its calls do not."""
    return {row["run"]: row["stamp"] for row in view.published.query(_DRIFT_STAMPS, [view.name])}


def _version_link(view: View, row: Row) -> str | None:
    """The last replies of the old version beside the first of the new, so that no other change looks like its doing."""
    if row["previous"] is None:
        return None
    old, new = {"until": row["date"] - timedelta(days=1)}, {**_version(row), "until": row["date"] + timedelta(days=1)}
    if column := {"configured id": "model_id", "served model": "served_model"}.get(row["change"]):
        old, new = {column: row["previous"], "until": row["date"]}, {column: row[column] or "", "until": new["until"]}
    return view.compare(old, new, model=row["model"], route=row["route"])


def _unusual_link(view: View, row: Row) -> str:
    before = {"since": row["before_from"], "until": row["date"] - timedelta(days=1)}
    return view.compare(before, {"since": row["date"], "until": row["date"]}, model=row["model"], route=row["route"])


def _version(row: Row) -> dict[str, str]:
    return {name: row[name] or "" for name in ("model_id", "served_model", "settings")}


def _latest_drifts(view: View, count: int) -> Rows:
    return view.published.query(_LATEST_DRIFTS, [view.name, count])


def _drift_count(view: View) -> int:
    return sum(row["drifts"] for row in view.table("overview"))


def _question_lists(view: View, name: Names, size: int) -> Iterator[Page]:
    shifted = {
        item: max(row["date"] for row in own).toordinal() for item, own in view.grouped("shifts", "item").items()
    }
    questions: Rows = sorted(
        view.table("questions"), key=lambda row: (-shifted.get(row["item"], 0), not row["disagree"])
    )
    states = Counter(row["state"] for row in questions)
    context = {"name": name, "chart": charts.drifted(view, name), "states": states, "drifts": _drift_count(view)}
    context["of_version"] = partial(_latest_version, view)
    questions, context["splits"] = results.with_groups(view, questions)
    for part in paged(view.index, questions, size):
        yield view.page(part.path, "ledger/index.html", view.title, part=part, **context)


def _latest_version(view: View, latest: Row) -> str:
    """What narrows a link to the version that gave a row of `latest` its answer."""
    versions = view.grouped("version_totals", "item", "model", "route")[
        latest["item"], latest["model"], latest["route"]
    ]
    own = max(versions, key=lambda row: (row["last_day"], row["replies"] == latest["version_replies"]))
    return "&" + query(_version(own))


def _question_pages(view: View, name: Names, pairs: list[Pair]) -> Iterator[Page]:
    pairs_of: dict[str, list[Pair]] = {}
    for pair in pairs:
        for item in (pair.original, pair.reframed):
            pairs_of.setdefault(item, []).append(pair)
    history = QuestionCharts(view, name)
    drifts = grouped(view.published.query(_DRIFTS_BY_QUESTION, [view.name, _DRIFTS_A_QUESTION]), "item")
    for question in view.table("questions"):
        item = question["item"]
        yield view.page(
            view.item(item),
            "ledger/question.html",
            question["text"],
            question=question,
            name=name,
            charts=partial(history.for_page, item),
            drifts=drifts.get(item, []),
            pairs=pairs_of.get(item, []),
        )


def _pairs(view: View, name: Names) -> list[Pair]:
    return [
        Pair(original, reframed, rows, [name(row) for row in rows if row["flipped"]])
        for (original, reframed), rows in view.grouped("pairs", "reframes", "item").items()
    ]
