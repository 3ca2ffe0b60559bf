"""The pages of a rubric study: boards, a card for each model, the panel and the rubric itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from litmus_pipeline.kinds.pagekit import Fragment, Page, Row, Rows, claims, conversations, formats
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart
from litmus_pipeline.kinds.rubric import charts
from litmus_pipeline.kinds.rubric import reply_facts as facts
from litmus_pipeline.kinds.rubric.ballots import exhibit_form, instructions
from litmus_pipeline.kinds.rubric.cards import CARD, card_path, cards
from litmus_pipeline.kinds.rubric.charts import RANKED, View, edition_path, editions

finding = conversations.finding
reply_facts = facts.reply_facts

_TEASER_ROWS = 4


@dataclass(frozen=True)
class RubricBoard:
    rows: Rows
    charts: list[Chart]  # the scores, and then any costs
    usd_per_query: Mapping[str, float | None]  # by model; empty where the lab publishes no costs


def pages(view: View) -> Iterator[Page]:
    helpers = _helpers(view)
    for edition in editions(view) or [1]:
        path = edition_path(view, edition)
        yield view.page(
            path,
            "rubric/index.html",
            view.title if path == view.index else f"{view.title}, {view.edition_name(edition)}",
            conversation_chart=conversations.lead_chart(view) if path == view.index else None,
            edition=edition,
            editions={each: edition_path(view, each) for each in editions(view)},
            tabs=_tabs(view, edition),
            badges=view.grouped("badges", *CARD),
            **helpers,
        )
    yield from cards(view, **helpers)
    yield from conversations.pages(view)
    label = facts.Labels(view.study)
    yield from claims.label_pages(view, "The judges", partial(_judged_so, view, label), label)
    panels = sorted(view.grouped("judges", "edition", "panel"), key=lambda key: (-key[0], key[1]))
    yield view.page(view.path("panel"), "rubric/panel.html", "The panel", panels=panels, **helpers)
    prompts = {"prompt": instructions(view.study), "message": exhibit_form(view.study)}
    yield view.page(view.path("rubric"), "rubric/rubric.html", "The rubric and the judge prompt", **prompts, **helpers)


def sections(view: View) -> list[tuple[str, ...]]:
    earlier = [(formats.capital(view.edition_name(each)), edition_path(view, each)) for each in editions(view)[1:9]]
    method = [(name, view.path(name.lower()), "Method") for name in ("Rubric", "Panel")]
    return [*conversations.sections(view), *earlier, *method, *claims.label_section(view)]


def catalogue(view: View) -> Catalogue:
    return {**charts.catalogue(view), **conversations.catalogue(view)}


def condition_name(view: View, condition: str) -> str:
    return f"with {condition or 'no skill'}"


def replies_behind(view: View, row: Row) -> dict[str, object]:
    return {"facts": charts.counted_facts(view)}


def replies_counted(view: View, row: Row) -> dict[str, object]:
    return {}


def teaser(view: View) -> Fragment:
    latest = max(editions(view), default=1)
    rows = next((rows for key, rows in view.grouped("board", *RANKED).items() if key[0] == latest), [])
    return view.fragment("rubric/teaser.html", rows=rows[:_TEASER_ROWS], **_helpers(view))


def model_section(view: View, model: str) -> Fragment | None:
    rows = view.grouped("board", "model").get(model)
    return view.fragment("rubric/model.html", rows=rows, **_helpers(view)) if rows else None


def method(view: View) -> Fragment:
    return view.fragment("rubric/method.html", **_helpers(view))


def _helpers(view: View) -> dict[str, object]:
    return {
        "label": facts.Labels(view.study),
        "asks": partial(charts.asks, view),
        "counted": partial(charts.counted, view),
        "card_path": partial(card_path, view),
        "imported_panel": charts.has_imported_panel(view),
    }


def _judged_so(view: View, label: facts.Labels, row: Row) -> str:
    """The replies of a row of `calibration`. A list's value is one of several in its fact, so it selects nothing."""
    is_whole = row["count"] and not view.study.fields[row["field"]].list_of
    wanted = {label(row["field"]): row["value"]} if is_whole else {"Status": "scored"}
    return charts.asks(view, row, wanted)


def _tabs(view: View, edition: int) -> dict[str, list[RubricBoard]]:
    tabs: dict[str, list[RubricBoard]] = {}
    for key, rows in view.grouped("board", *RANKED).items():
        if key[0] == edition:
            drawn = [draw() for draw in charts.of_board(view, key).values()]
            costs = {row["model"]: row["usd_per_query"] for row in charts.frontier(view, key)}
            tabs.setdefault(key[2] or "No skill", []).append(RubricBoard(rows, drawn, costs))
    return tabs
