"""What pages are made with.

A kind that declares a measure needs no pages of its own. Its study gets an opening sentence, a board, results by each
column of `split_by`, the Compare page and its replies. To change or add to those, give the kind a module `pages.py`
and a folder `templates`, known as `KIND/`. Every function of that module is optional, and takes the `StudyView` first:

    def pages(view: StudyView[Poll]) -> Iterator[Page]:          # must include `view.index`
        yield view.page(view.index, "poll/index.html", view.title)       # it may {% include "board.html" %}
        for item, rows in view.grouped("totals", "item").items():
            plot = charts.bars(rows, label="model", value="share", low="low", high="high", axis=SHARE)
            yield view.page(view.item(item), "poll/item.html", view.question(item), rows=rows, plot=plot)

    finding(view) -> str | None         the sentence that opens the study
    sections(view) -> list[tuple]       (label, path) of further pages; a third value puts one in the tab "Changes",
                                        "Replies" or "Method" instead of "Results"
    teaser(view) -> Fragment            a few lines on the front page, from `view.fragment`
    model_section(view, model)          a Fragment or None, for a model's page
    method(view) -> Fragment            the kind's rules, for the Method pages
    catalogue(view) -> Catalogue        the charts that articles can embed
    question_text(view, item, condition)    a question's words for a heading, or as a call with this condition saw them
    condition_name(view, condition)     a condition in words
    item_noun(view)                     such as ("task", "tasks")
    other_items(view)                   an `OtherItem` for each item of the calls that is no question
    finding_path(view, finding)         where a finding leads

The viewer shows each reply's main measure, and a number on a shared page links to the replies by that. `reply_facts`
adds facts, by which `view.replies(facts={"Score": "7"})` selects too. Values are short, and written as readers should
see them. They are cached, so they may depend only on the study's configuration and the run's own calls (for an imported
run, on all imported runs' calls):

    def reply_facts(view, run: Run) -> ReplyFacts:
        return {row["call"]: {"Score": row["score"]} for row in view.grouped("scores", "run").get(run.id, ())}

If they depend on anything else, such as the run before, add `facts_stamps(view)`. It gives a text for each run's id,
and a run's facts are then made again when, and only when, that text or its calls change.

A kind whose own facts already select an estimate's replies can say so, and its replies then show no measure. For a row
of `estimates`, `replies_behind(view, row)` gives the filters for all its replies, and `replies_counted(view, row)` the
further ones for those that a share counts. `estimate_link(view, row)` gives a link to somewhere else instead.

The study's index extends `study.html`, which adds the title, the finding, the plan, runs and costs. Any other page
extends `study_page.html`. Both get the tabs and the simulated and imported labels, and fill the block `content`:

    {% extends "study_page.html" %}
    {% block lead %}One sentence below the title.{% endblock %}
    {% block content %}
      {% call ui.chart(plot, "shares", "How often each model said yes", view.downloads("totals")) %}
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

Every template sees `ui` (the macros of `templates/ui.html`, each described there), `tables` (those of
`result_tables.html`), `results`, `links`, `lab` (the profile), `num`,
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
