"""Each reference made into HTML, from the record as it stood on its date. A daily build reuses what it made before."""

from collections.abc import Iterable, Mapping
from datetime import date
from itertools import groupby
from typing import Any

from jinja2 import Environment
from msgspec import Struct

from litmus_pipeline.common.cache import Cache
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.common.terminal import say
from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.pagekit import Rows, formats
from litmus_pipeline.kinds.pagekit.catalogue import chart_ids, find_chart
from litmus_pipeline.publishing.articles.checking import check_columns, check_day, check_study, is_mistyped, shows_costs
from litmus_pipeline.publishing.articles.past import PastView, StudyAsOf, as_it_stood, view_of
from litmus_pipeline.publishing.articles.references import MOST_ROWS, Reference
from litmus_pipeline.publishing.articles.rows import cell_text, chosen_rows, is_number, replies_link
from litmus_pipeline.publishing.published import Published

_TEXT_IS_WITHHELD = "the lab has withheld text that it rests on"
_COSTS_ARE_PRIVATE = "the lab keeps this study's costs private"


class Embed(Struct):
    html: str  # empty for a number
    simulated: bool
    text: str = ""  # a number's
    link: str = ""  # to the replies behind a number
    missing: str = ""  # for readers: why a notice stands in its place
    fault: str = ""  # for the writer: what was not found


class Embeds:
    """Resolves references, each under the anchor that it has on its page."""

    def __init__(self, published: Published, env: Environment, wanted: Iterable[tuple[str, Reference]]) -> None:
        self._published = published
        self._macros: Any = env.get_template("embeds.html").module
        self._pasts: dict[tuple[str, date], StudyAsOf] = {}
        self._inputs: dict[tuple[str, date], str] = {}
        by_key = {self._key(anchor, self._checked(reference)): (anchor, reference) for anchor, reference in wanted}
        cache = Cache(published.cache)
        cached = cache.get("embeds", None, dict[str, Embed]) or {}
        self._made = {key: cached[key] for key in by_key if key in cached}
        new = sorted(by_key.keys() - cached.keys(), key=lambda key: (by_key[key][1].as_of, by_key[key][1].where))
        for day, keys in groupby(new, lambda key: by_key[key][1].as_of):
            self._make(day, {key: by_key[key] for key in keys})
            cache.put("embeds", None, cached | self._made)  # a fault in a later reference must not lose this work
        if cached.keys() - by_key.keys():
            cache.put("embeds", None, self._made)
        for key, (_, reference) in by_key.items():
            if published.lab_folder and (embed := self._made[key]).missing:
                say(f"{reference.where}: a notice stands in place of this {reference.what}: {embed.fault}", "yellow")

    def of(self, anchor: str, reference: Reference) -> Embed:
        return self._made[self._key(anchor, reference)]

    def past(self, reference: Reference) -> StudyAsOf:
        if (when := (reference.study, reference.as_of)) not in self._pasts:
            self._pasts[when] = StudyAsOf(self._published.archive, *when)
        return self._pasts[when]

    def _checked(self, reference: Reference) -> Reference:
        study = check_study(reference, self._published.studies)
        check_columns(reference, study)
        check_day(reference, self._published.archive)
        return reference

    def _key(self, anchor: str, reference: Reference) -> str:
        if (when := (reference.study, reference.as_of)) not in self._inputs:
            settings = [self._published.profile.model_dump(mode="json"), self._published.costs[reference.study]]
            self._inputs[when] = fingerprint([settings, when, self.past(reference).inputs])
        asked = [reference.what, reference.name, reference.columns, reference.filters, reference.options]
        return fingerprint([self._inputs[when], anchor, asked])

    def _make(self, day: date, wanted: Mapping[str, tuple[str, Reference]]) -> None:
        pasts = {reference.study: self.past(reference) for _, reference in wanted.values()}

        def make_from(published: Published, studies: Iterable[str]) -> None:
            views = {name: view_of(pasts[name], published) for name in studies}
            for key, (anchor, reference) in wanted.items():
                if view := views.get(reference.study):
                    self._made[key] = self._embed(reference, view, anchor)

        # Today's tables are those of any study that has not moved since.
        moved = {name for name, past in pasts.items() if past.since}
        make_from(self._published, pasts.keys() - moved)
        if moved:
            with as_it_stood(self._published, day, moved) as published:
                make_from(published, moved)

    def _embed(self, reference: Reference, view: PastView, anchor: str) -> Embed:
        """A reference that fails stops the publish, unless what the lab hides may be why. Hiding must always work."""
        study = self._published.studies[reference.study]
        if not view.costs and shows_costs(reference, study):
            return _notice(_COSTS_ARE_PRIVATE, "costs are private.")
        make = {"chart": self._chart, "table": self._table, "number": self._number, "reply": self._reply}
        try:
            return make[reference.what](reference, view, anchor)
        except BadInput as fault:
            if is_mistyped(reference, view):
                raise
            if reference.what == "chart" and not view.costs and not self._published.archive.withheld[study.name]:
                return _notice(_COSTS_ARE_PRIVATE, fault.message)
            if self.past(reference).has_lost_text:
                return _notice(_TEXT_IS_WITHHELD, fault.message)
            raise

    def _chart(self, reference: Reference, view: PastView, anchor: str) -> Embed:
        if (chart := find_chart(view, reference.name)) is None:
            fix = choices(reference.name, chart_ids(view))
            reference.refuse(f"on {reference.as_of} study {view.name} had no chart {quoted(reference.name)}. {fix}")
        return Embed(str(self._macros.chart(view, chart, anchor, reference.as_of)), bool(view.simulated))

    def _table(self, reference: Reference, view: PastView, anchor: str) -> Embed:
        fitting = chosen_rows(reference, view)
        rows, columns = fitting[: int(reference.options.get("rows", MOST_ROWS))], reference.columns
        labels = [each.name.replace("item", "question").replace("_", " ").capitalize() for each in columns]
        if given := reference.options.get("labels"):
            labels = [label.strip() or own for label, own in zip(given.split(","), labels, strict=True)]
        numeric = [any(is_number(row[each.name]) for row in rows) for each in columns]
        lines = [
            [
                (cell_text(reference, row, each), is_number(row[each.name]) and replies_link(view, row, each))
                for each in columns
            ]
            for row in rows
        ]
        simulated = _is_simulated(view, rows)
        html = self._macros.table(view, reference, anchor, labels, numeric, lines, len(fitting), simulated)
        return Embed(str(html), simulated)

    def _number(self, reference: Reference, view: PastView, anchor: str) -> Embed:
        [row], [column] = chosen_rows(reference, view), reference.columns
        if (text := cell_text(reference, row, column)) in (formats.DASH, formats.share(None, None)):
            reference.refuse(f"on {reference.as_of} this row had no value for {column.name}. Choose another column.")
        return Embed("", _is_simulated(view, [row]), text, replies_link(view, row, column))

    def _reply(self, reference: Reference, view: PastView, anchor: str) -> Embed:
        found = view.published.query(
            "select run from facts.calls where study = ? and id = ?", [view.name, reference.name]
        )
        calls = (call for row in found for call in view.published.calls(row["run"]))
        call = next((call for call in calls if call.id == reference.name and call.outcome == "reply"), None)
        if call is None:
            fix = "Copy the id from beside the reply on the site, and give an as-of= date on which it had come."
            reference.refuse(f"on {reference.as_of} study {view.name} had no reply {quoted(reference.name)}. {fix}")
        simulated = call.api == "simulated"
        dropped = view.published.archive.dropped.get(call.run)
        return Embed(str(self._macros.reply(view, call, anchor, reference.as_of, simulated, dropped)), simulated)


def _notice(missing: str, fault: str) -> Embed:
    return Embed("", simulated=False, text="[figure not shown]", missing=missing, fault=fault)


def _is_simulated(view: PastView, rows: Rows) -> bool:
    return any(row.get("simulated", view.simulated) for row in rows)
