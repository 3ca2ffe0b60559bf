"""One study, as its pages see it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar, cast

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.kinds.pagekit.amendments import ConfigHistory, config_history
from litmus_pipeline.kinds.pagekit.page import Fragment, Page
from litmus_pipeline.kinds.pagekit.selection import query
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Piloted, Reread, Run
from litmus_pipeline.record.types import Call

S = TypeVar("S", bound=Study)
ReplyFacts = Mapping[str, Mapping[str, str | int | None]]  # by a call's id, then by label


class PublishedData(Protocol):
    """The published record and tables that pages are made from."""

    archive: Archive
    profile: Profile

    def table(self, study: str, name: str) -> Rows: ...
    def tables(self, study: str) -> Sequence[Any]: ...
    def downloads(self, study: str, name: str) -> list[str]: ...
    def query(self, sql: str, params: Sequence[object] = ()) -> Rows: ...
    def calls(self, run: Run | str) -> list[Call]: ...
    def study_at(self, sha256: str) -> Study: ...


class KindPages(Protocol):
    """A kind's `pages` module. It may also have `reply_facts`, and with that `facts_stamps`."""

    def pages(self, view: "StudyView[Any]") -> Iterable[Page]: ...
    def sections(self, view: "StudyView[Any]") -> Sequence[tuple[str, str]]: ...
    def teaser(self, view: "StudyView[Any]") -> Fragment: ...
    def model_section(self, view: "StudyView[Any]", model: str) -> Fragment | None: ...
    def method(self, view: "StudyView[Any]") -> Fragment: ...


@dataclass(frozen=True)
class Downloads:
    """For `ui.downloads`: a table's files, and where its columns are described."""

    name: str
    files: Sequence[tuple[str, str]]  # format and path; empty for a table in parts
    columns: str
    in_parts: bool  # the parts are listed with the columns


@dataclass(frozen=True, eq=False)
class StudyView(Generic[S]):
    published: PublishedData
    study: S
    _tables: dict[str, Rows] = field(default_factory=dict)
    _groups: dict[tuple[str, ...], dict[Any, list[Row]]] = field(default_factory=dict)
    _downloads: dict[str, Downloads] = field(default_factory=dict)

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
    def kind(self) -> KindPages:
        return cast(KindPages, kind_named(self.study.kind).pages)

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.id: item for item in self.study.items}

    @cached_property
    def runs(self) -> list[Run]:
        """The undropped runs, oldest first."""
        archive = self.published.archive
        return [run for run in archive.runs_of(self.name) if run.id not in archive.dropped]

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
    def menu(self) -> list[tuple[str, str]]:
        replies = [("Replies", links.replies(self.name)), ("Compare", links.compare(self.name))]
        shared = [("Runs", self.path("runs")), ("Data", links.data(self.name)), ("Method", links.method(self.name))]
        return [("Results", self.index), *self.kind.sections(self), *replies, *shared]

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

        `runs`, `replies`, `compare`, `amendments` and `data` are taken.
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

    @property
    def has_reply_facts(self) -> bool:
        return hasattr(self.kind, "reply_facts")

    @cached_property
    def facts_stamps(self) -> Mapping[str, str] | None:
        """By run: what changes whenever its facts may, apart from its own calls. None if the kind does not say."""
        stamps = getattr(self.kind, "facts_stamps", None)
        return cast(Mapping[str, str], stamps(self)) if stamps else None

    def reply_facts(self, run: Run) -> ReplyFacts:
        """What the kind makes of a run's calls. A dropped run is in no table, so it has none."""
        if not self.has_reply_facts or run.id in self.published.archive.dropped:
            return {}
        return cast(ReplyFacts, cast(Any, self.kind).reply_facts(self, run))

    def page(self, path: str, template: str, title: str, /, **context: object) -> Page:
        return Page(path, template, title, {"view": self, **context})

    def fragment(self, template: str, /, **context: object) -> Fragment:
        return Fragment(template, {"view": self, **context})
