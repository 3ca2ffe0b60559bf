"""One study, as its pages see it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from types import ModuleType
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.kinds.pagekit import formats, links
from litmus_pipeline.kinds.pagekit.amendments import ConfigHistory, config_history
from litmus_pipeline.kinds.pagekit.page import Fragment, Page
from litmus_pipeline.kinds.pagekit.selection import query
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.editions import edition_days, period_of
from litmus_pipeline.record.events import Finding, Piloted, Reread, Run
from litmus_pipeline.record.pictures import shown_pictures
from litmus_pipeline.record.types import Call

S = TypeVar("S", bound=Study)
ReplyFacts = Mapping[str, Mapping[str, str | int | None]]  # by a call's id, then by label

_MEASURED = "select call, value from stg_measures where study = $1 and run = $2 and measure = $3"
_CUT_OFF = """
    select edition, model, route, count(*) as replies, count(*) filter (truncated) as cut_off
    from stg_calls where study = $1 and edition = $2 and role = 'answer' and outcome = 'reply' and not replaced
    group by edition, model, route having 2 * cut_off >= replies order by model, route
"""
# Two tables' names are easily taken for each other, so pages say what they hold.
_TABLE_TITLES = {"accuracy": "agreement with the labels", "correct": "results against the answer key"}


class PublishedData(Protocol):
    """The published record and tables that pages are made from."""

    archive: Archive
    profile: Profile

    def table(self, study: str, name: str) -> Rows: ...
    def tables(self, study: str) -> Sequence[Any]: ...
    def downloads(self, study: str, name: str) -> list[str]: ...
    def query(self, sql: str, params: Sequence[object] = ()) -> Rows: ...
    def tuples(self, sql: str, params: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]: ...
    def calls(self, run: Run | str) -> list[Call]: ...
    def study_at(self, sha256: str) -> Study: ...


class OtherItem(NamedTuple):
    """An item of a study's calls that is none of its questions, such as an arena's match."""

    title: str
    path: str
    question: str | None  # the one that it belongs to


class Tab(NamedTuple):
    """One of a study's tabs, with the label and path of each of its pages. The tab opens the first."""

    label: str
    pages: list[tuple[str, str]]


@dataclass(frozen=True)
class Downloads:
    """For `ui.downloads`: a table's files, and where its columns are described."""

    name: str
    files: Sequence[tuple[str, str]]  # format and path; empty for a table in parts
    columns: str
    in_parts: bool  # the parts are listed with the columns

    @property
    def title(self) -> str:
        return _TABLE_TITLES.get(self.name, self.name.replace("_", " "))


@dataclass(frozen=True, eq=False)
class StudyView(Generic[S]):
    published: PublishedData
    study: S
    _tables: dict[str, Rows] = field(default_factory=dict)
    _groups: dict[tuple[str, ...], dict[Any, list[Row]]] = field(default_factory=dict)
    _downloads: dict[str, Downloads] = field(default_factory=dict)

    @property
    def tagline(self) -> str:
        return kind_named(self.study.kind).tagline or self.study.kind

    @property
    def name(self) -> str:
        return self.study.name

    @property
    def title(self) -> str:
        return self.study.title or self.study.name

    @property
    def costs(self) -> bool:
        """Whether the study's costs are published."""
        return self.published.profile.publish_costs and self.study.publish_costs

    @cached_property
    def kind(self) -> ModuleType | None:
        """The kind's `pages` module, if it has one."""
        return kind_named(self.study.kind).pages

    def hook(self, name: str, *arguments: object) -> Any:
        """Call a function of the kind's `pages` module with this view. None if the kind has no such function."""
        function = getattr(self.kind, name, None)
        return function(self, *arguments) if function else None

    @cached_property
    def own_finding(self) -> str | None:
        """The kind's sentence on what the study found. Every page of a long index shows it."""
        sentence: str | None = self.hook("finding")
        return sentence

    @cached_property
    def measure(self) -> Measure | None:
        """The study's main measure. A study of plain questions has none."""
        return next(iter(kind_named(self.study.kind).measures(self.study)), None)

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.id: item for item in self.study.items}

    @cached_property
    def runs(self) -> list[Run]:
        """The undropped runs, oldest first."""
        archive = self.published.archive
        return [run for run in archive.runs_of(self.name) if run.id not in archive.dropped]

    @cached_property
    def edition_days(self) -> dict[int, date]:
        """Each edition's first day, in order. It is empty unless the study has `every`, or was asked again."""
        days = dict(sorted(edition_days(self.runs).items()))
        return days if self.study.every or len(days) > 1 else {}

    def study_in(self, edition: int) -> S:
        """The settings to describe an edition by: for a past one, those with which its last run opened."""
        last = {run.edition: run for run in self.runs}
        if edition not in last or edition == max(last):
            return self.study
        return cast(S, self.published.study_at(last[edition].config))

    def edition_name(self, edition: int | str) -> str:
        """Its dates, such as `2 to 8 Mar 2026`, or without `every` its number."""
        return self._edition_names.get(int(edition), f"edition {edition}")

    @cached_property
    def _edition_names(self) -> dict[int, str]:
        if not (every := self.study.every):
            return {}
        names: dict[int, str] = {}
        for edition, day in self.edition_days.items():
            first = period_of(every, day)
            week = formats.days(first, first + timedelta(days=6))
            name = {"day": formats.day(first), "week": week, "month": formats.month(f"{first:%Y-%m}")}[every]
            names[edition] = f"{name} (edition {edition})" if name in names.values() else name
        return names

    @cached_property
    def findings(self) -> dict[str, Finding]:
        """Those that stand, by their keys."""
        rows = self.published.query("from facts.findings where study = ? order by day, key", [self.name])
        return {row["key"]: Finding(**row) for row in rows}

    @cached_property
    def has_releases(self) -> bool:
        """Whether a model has a release date, or was tested against the one that it succeeds."""
        is_dated = any(self.members[model]["released"] for model in self.grouped("estimates", "model"))
        return bool(self.measure and is_dated) or any(each.topic == "release" for each in self.findings.values())

    @cached_property
    def members(self) -> dict[str, Row]:
        """Every model that the study has named, as its row of the table `models`: the current one, if it has two."""
        rows = sorted(self.table("models"), key=lambda row: (row["model"], not row["retired"]))
        return {row["model"]: row for row in rows}

    @cached_property
    def simulated(self) -> list[str]:
        """The models whose replies are made up, now or in any run of the past."""
        rows = (row for row in self.table("models") if row["simulated"])
        return sorted({row["model"] for row in rows if not row["retired"] or row["replies"] or row["errors"]})

    def is_real(self, model: str, route: str) -> bool:
        """Whether the model's own replies over this route are not made up."""
        return any(not row["simulated"] for row in self.grouped("models", "model", "route").get((model, route), ()))

    def was_asked(self, model: str, model_id: str) -> bool:
        """Whether the model's latest calls were made under this id."""
        row = self.members[model]
        return bool(row["model_id"] == model_id and (row["replies"] or row["errors"]))

    @cached_property
    def replacements(self) -> dict[str, str]:
        """The question that mends each replaced one."""
        return {item.replaces: item.id for item in self.study.items if item.replaces}

    @cached_property
    def history(self) -> ConfigHistory:
        return config_history(self.published.archive, self.name)

    @cached_property
    def upgrades(self) -> list[tuple[datetime, Reread]]:
        """Each time that the study's replies were read anew under a new version of the rules, newest first."""
        events = ((entry.at, entry.what) for entry in reversed(self.published.archive.log.entries))
        return [
            (at, event)
            for at, event in events
            if isinstance(event, Reread) and event.study == self.name and event.rules != event.previous_rules
        ]

    @cached_property
    def pilot_asks(self) -> tuple[int, int]:
        """How many asks the study's pilots made before its first run, and how many since."""
        asks, has_run = [0, 0], False
        for event in (entry.what for entry in self.published.archive.log.entries):
            if isinstance(event, Piloted) and event.study == self.name:
                asks[has_run] += event.asks
            has_run = has_run or (isinstance(event, Run) and event.study == self.name)
        return asks[0], asks[1]

    @cached_property
    def imported(self) -> list[str]:
        """The files from which runs were imported."""
        return sorted({run.source for run in self.runs if run.source})

    @cached_property
    def cut_off(self) -> Rows:
        """The current models of which at least half the latest edition's replies stopped at the output limit."""
        rows = self.published.query(_CUT_OFF, [self.name, max(self.edition_days, default=1)])
        return [row for row in rows if not self.members[row["model"]]["retired"]]

    @cached_property
    def tabs(self) -> list[Tab]:
        """At most five. A kind's `sections` go inside them, so that no kind adds a tab."""
        splits = [(f"By {column}", self.path("by", column)) for column in self.study.split_by if self.measure]
        pages = {
            "Results": [("Overview", self.index), *splits, *([("Sources", self.path("sources"))] * self.has_sources)],
            "Changes": [],
            "Compare": [("Compare", links.compare(self.name))],
            "Replies": [("Replies", links.replies(self.name))],
            "Method": [("Method", self.path("method"))],
        }
        for label, path, *tab in self.hook("sections") or ():
            pages[tab[0] if tab else "Results"].append((label, path))
        if self.edition_days:
            by_column = [(f"Trend by {column}", self.path("trend", column)) for column in self.study.split_by]
            pages["Changes"] += [("Trend", self.path("trend")), *by_column, ("Shifts", self.path("shifts"))]
        pages["Changes"] += [("Releases", self.path("releases"))] * self.has_releases
        pages["Changes"] += [("Hosts", self.path("hosts"))] * bool(self.table("hosts"))
        pages["Replies"].append(("Runs", self.path("runs")))
        pages["Method"] += [("Amendments", self.path("amendments")), ("Data", links.data(self.name))]
        return [Tab(label, own) for label, own in pages.items() if own]

    @property
    def has_sources(self) -> bool:
        return self.study.search or bool(self.table("domains"))

    @cached_property
    def pictures(self) -> dict[str, list[str]]:
        """By question, or other item that has any: the address of each of its published pictures."""
        own = {item.id: shown_pictures(self.published.archive, item.picture_ids) for item in self.study.items}
        if any(own.values()):
            own |= {item: own.get(other.question, []) for item, other in (self.hook("other_items") or {}).items()}
        return {item: [links.raw(file) for file in files] for item, files in own.items() if files}

    @cached_property
    def pictures_by_page(self) -> dict[str, list[str]]:
        others = (self.hook("other_items") or {}) if self.pictures else {}
        return {others[item].path if item in others else self.item(item): own for item, own in self.pictures.items()}

    def tab_of(self, path: str) -> Tab:
        """The tab that lists this page, its first part or its folder. Any other page is among the results."""
        starts = ((tab, each.removesuffix(".html")) for tab in self.tabs for _, each in tab.pages)
        return next((tab for tab, start in starts if path.startswith((f"{start}.", f"{start}/"))), self.tabs[0])

    def question(self, item: str, condition: str | None = None) -> str:
        """A question's words for a heading, or with a call's `condition`, as that call was asked."""
        return str(self.hook("question_text", item, condition) or self.items[item].text)

    def table(self, name: str) -> Rows:
        """A published table's rows, read once."""
        if name not in self._tables:
            self._tables[name] = self.published.table(self.name, name)
        return self._tables[name]

    def grouped(self, table: str, *columns: str) -> dict[Any, list[Row]]:
        """A table's rows by one column's value or a tuple of several, grouped once."""
        key = (table, *columns)
        if key not in self._groups:
            self._groups[key] = grouped(self.table(table), *columns)
        return self._groups[key]

    @cached_property
    def tables_with_rows(self) -> list[Any]:
        """The published tables that are not empty."""
        first_row = 'select 1 from "{}" where study = ? limit 1'
        tables = self.published.tables(self.name)
        return [table for table in tables if self.published.query(first_row.format(table.model), [self.name])]

    def downloads(self, table: str) -> Downloads:
        if table not in self._downloads:
            paths = self.published.downloads(self.name, table)
            files = [(path.partition(f"/{table}.")[2], links.file(path)) for path in paths if f"/{table}." in path]
            columns = f"{links.data(self.name)}#table-{table}"
            self._downloads[table] = Downloads(table, files, columns, in_parts=bool(paths) and not files)
        return self._downloads[table]

    @property
    def index(self) -> str:
        return links.study(self.name)

    def path(self, *names: object) -> str:
        """A page of the kind's own, such as `path("matches", 7)`.

        `runs`, `replies`, `compare`, `by`, `method`, `amendments`, `data`, `trend`, `releases` and `hosts` are taken,
        and in a kind with editions `shifts`.
        """
        return links.study(self.name, *map(str, names))

    def item(self, item: str) -> str:
        """Where a question's page goes. The search and the findings link to it if the kind writes it."""
        return links.item(self.name, item)

    def reply(self, run: str, call: str) -> str:
        """The link of one call, of any role."""
        return f"{links.run(run)}#c-{call}"

    def replies(self, run: str | None = None, item: str | None = None, model: str | None = None, **filters: Any) -> str:
        """The replies behind a number: those of one run, or with no run of all the study's undropped runs.

        `selection.FILTERS` lists the filters. Errors and unsent asks are among the calls unless `outcome="reply"`.
        """
        page = links.run(run) if run else links.replies(self.name)
        return f"{page}?{query({'item': item, 'model': model, 'role': 'answer', **filters})}".removesuffix("?")

    def compare(self, left: Mapping[str, Any], right: Mapping[str, Any], **filters: Any) -> str:
        """Two selections of replies, side by side. `filters` hold for both."""
        parts = query(left, "a."), query(right, "b."), query(filters)
        return f"{links.compare(self.name)}?{'&'.join(filter(None, parts))}".removesuffix("?")

    def counted_replies(self, **filters: Any) -> str:
        """As `replies`, less those to a question that another replaces, which count in no figure."""
        if self.replacements and not filters.get("item"):
            filters["questions"] = {**(filters.get("questions") or {}), "replaced": "no"}
        return self.replies(**filters)

    @property
    def measure_fact(self) -> str | None:
        """The fact that gives each reply's main measure, unless the kind has its own way to select what it counts."""
        return self.measure.name.capitalize() if self.measure and not hasattr(self.kind, "replies_counted") else None

    @property
    def has_reply_facts(self) -> bool:
        return hasattr(self.kind, "reply_facts") or self.measure_fact is not None

    @cached_property
    def facts_stamps(self) -> Mapping[str, str] | None:
        """By run: what changes whenever its facts may, apart from its own calls. None if the kind does not say."""
        return cast(Mapping[str, str] | None, self.hook("facts_stamps"))

    def reply_facts(self, run: Run) -> ReplyFacts:
        """What the kind makes of a run's calls. A dropped run is in no table, so it has none."""
        if run.id in self.published.archive.dropped:
            return {}
        facts = dict(self.hook("reply_facts", run) or {})
        if self.measure and self.measure_fact:
            words = {0: "no", 1: "yes"} if self.measure.is_share else {}
            for call, value in self.published.tuples(_MEASURED, [self.name, run.id, self.measure.name]):
                facts[call] = {self.measure_fact: words.get(value) or formats.brief(value, 6), **facts.get(call, {})}
        return facts

    def page(self, path: str, template: str, title: str, /, **context: object) -> Page:
        return Page(path, template, title, {"view": self, **context})

    def fragment(self, template: str, /, **context: object) -> Fragment:
        return Fragment(template, {"view": self, **context})
