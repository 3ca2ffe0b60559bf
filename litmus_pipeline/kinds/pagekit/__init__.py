"""What pages are made with.

A kind supplies `pages.py`, with five functions of a `StudyView`, and a folder `templates`, known as `KIND/`:

    def pages(view: StudyView[Poll]) -> Iterator[Page]:          # must include `view.index`
        for part in paged(view.index, view.table("questions"), 300):
            yield view.page(part.path, "poll/index.html", view.title, part=part)
        for item, rows in view.grouped("totals", "item").items():
            figure = charts.bars(rows, label="model", value="share", low="low", high="high", axis=SHARE)
            yield view.page(view.item(item), "poll/item.html", view.items[item].text, rows=rows, figure=figure)

    def sections(view) -> list[tuple[str, str]]:                 # (label, path): more entries for the study's menu
        return [("Drift log", view.path("drifts"))]

    def teaser(view) -> Fragment:                                # a few lines on the front page
        return view.fragment("poll/teaser.html", rows=view.table("board")[:3])

    def model_section(view, model: str) -> Fragment | None: ...  # on a model's page, below the study's h2
    def method(view) -> Fragment: ...                            # on the method page, below the study's h2

It may add a sixth. The viewer shows these facts beside each call, and `view.replies(facts={"Score": "7"})` selects by
them. Values are short, and written as readers should see them. They are kept from one build to the next, so they may
depend only on the study's configuration and the run's own calls (for an imported run, on all imported runs' calls):

    def reply_facts(view, run: Run) -> ReplyFacts:
        return {row["call"]: {"Score": row["score"]} for row in view.grouped("scores", "run").get(run.id, ())}

If they depend on anything else, such as the run before, add `facts_stamps(view)`. It gives a text for each run's id,
and a run's facts are then made again when, and only when, that text or its calls change.

The study's index extends `study.html`, which adds the title, the about text, the plan, runs and costs. Any other page
extends `study_page.html`. Both get the menu and the simulated and imported labels, and fill the block `content`:

    {% extends "study_page.html" %}
    {% block lead %}One sentence below the title.{% endblock %}
    {% block content %}
      {% call ui.chart(figure, "shares", "How often each model said yes", view.downloads("totals")) %}
        Lines are 95% Wilson intervals.
      {% endcall %}
      <h2>By model</h2>
      {% call(row) ui.table("totals", rows, ["Model", "Latest", num("Said yes"), num("Cost")], search=true,
                            filters=[Toggle("disagree", "Only where models disagree"), Choice("route", "Route")]) %}
        <th scope="row">{{ ui.model(row.model) }}</th>
        <td>{{ ui.answer(row.latest, view.replies(row.run, row.item, row.model)) }}</td>
        {{ ui.share_cell(row.yes, row.replies, row.low, row.high) }}
        {{ ui.cell(row.cost_usd | usd, row.cost_usd) }}
      {% endcall %}
    {% endblock %}

Every template sees `ui` (the macros of `templates/ui.html`, each described there), `links`, `lab` (the profile), `num`,
`Choice` and `Toggle`, and as filters the functions of `formats` and `text`, and `slug`. A view's pages and fragments
also see `view`. Show a cost only `{% if view.costs %}`.

Write every link from the site's root (`href="/models.html"`), as `links` and the view give them: each is made relative
as its page is written. Classes for a template's own use: `muted`, `small`, `lead`, `prose`, `columns`, `chips`,
`verbatim`, `nowrap`, and `wide` for a table cell that holds a sentence.
"""

from litmus_pipeline.kinds.pagekit import charts, formats, links, results
from litmus_pipeline.kinds.pagekit.charts import SHARE, Axis, Plot
from litmus_pipeline.kinds.pagekit.page import Fragment, Page, Part, paged
from litmus_pipeline.kinds.pagekit.tables import CrossTable, Row, Rows, grid, grouped
from litmus_pipeline.kinds.pagekit.view import ReplyFacts, StudyView

__all__ = [
    "SHARE",
    "Axis",
    "CrossTable",
    "Fragment",
    "Page",
    "Part",
    "Plot",
    "ReplyFacts",
    "Row",
    "Rows",
    "StudyView",
    "charts",
    "formats",
    "grid",
    "grouped",
    "links",
    "paged",
    "results",
]
