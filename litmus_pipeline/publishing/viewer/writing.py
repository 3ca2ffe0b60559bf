"""Writes the packs of a study's runs, or takes them over from the last site while their inputs are unchanged."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from litmus_pipeline.common.files import fingerprint, sha256
from litmus_pipeline.kinds.conversations import follow_ups_to
from litmus_pipeline.kinds.pagekit import StudyView, links
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.environment import Writer
from litmus_pipeline.publishing.packs import SUFFIX, encoded, packed
from litmus_pipeline.publishing.viewer.columns import parts
from litmus_pipeline.publishing.viewer.prompts import RecordedRequest, SentPrompt, prompt_of
from litmus_pipeline.publishing.viewer.run_packs import RunContent, run_packs
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES, Call

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published

_SERVING_ROLES = REVIEW_ROLES | {"creator", "translation"}


class Packs(Struct):
    addresses: list[str]


class RunPacks(Packs):
    """What is known of a run without opening it. The last address is that of its index."""

    outcomes: dict[str, int]
    roles: dict[str, int]
    versions: list[tuple[str, str]]  # each model, with each name that it was served under
    contestants: list[str]  # the models that speak for themselves, in one of `own_roles`
    own_roles: list[str]
    simulated: bool


def write_pack(writer: Writer, path: str, content: bytes) -> str:
    """Returns its address, which changes with its content, so that a browser's cache never serves an older one."""
    writer.file(path, packed(content))
    return f"{path}?v={sha256(content)[:8]}"


class StudyPacker:
    def __init__(self, published: "Published", view: StudyView[Any], writer: Writer, cache: BuildCache) -> None:
        self.published, self.archive = published, published.archive
        self.view, self.writer, self.cache = view, writer, cache
        self.packs: dict[str, RunPacks] = {}  # by run
        self._questions: dict[str, list[str]] = {}

    def run(self, run: Run) -> RunPacks:
        """Those that `reuse` found or `write` made."""
        self.writer.paths.update(_paths(packs := self.packs[run.id]))
        return packs

    def reuse(self) -> list[Run]:
        """Take over what the last site has of the study's runs. Returns those that it lacks."""
        for run in (runs := self.archive.runs_of(self.view.name)):
            if note := self.cache.reuse(*self._group(run)):
                self.packs[run.id] = msgspec.json.decode(note, type=RunPacks)
        return [run for run in runs if run.id not in self.packs]

    def write(self, run: Run) -> RunPacks:
        self.cache.remember(*self._group(run), _files(packs := self._write_run(run)), packs)
        return packs

    def questions(self, config: str) -> list[str]:
        """The addresses of a configuration's questions. All the runs that opened with it share them."""
        if config not in self._questions:
            name, key = f"questions of {self.view.name} in {config}", self._wording(config)
            if note := self.cache.reuse(name, key):
                packs = msgspec.json.decode(note, type=Packs)
                self.writer.paths.update(_paths(packs))
            else:
                self.cache.remember(name, key, _files(packs := self._write_questions(config)), packs)
            self._questions[config] = packs.addresses
        return self._questions[config]

    def _group(self, run: Run) -> tuple[str, str]:
        inputs = [self.published.calls_key(run), self.view.costs, self._wording(run.config), self._behind_facts(run)]
        return f"calls of {run.id}", fingerprint(inputs)

    def _wording(self, config: str) -> str:
        """Changes when a configuration is published anew, as when one of its questions is withheld."""
        copy = self.archive.redactions.get(f"config/{config}.json")
        return copy.sha256 if copy else config

    def _behind_facts(self, run: Run) -> object:
        if not self.view.has_reply_facts or run.id in self.archive.dropped:
            return None
        if (stamps := self.view.facts_stamps) is not None:
            return stamps.get(run.id, "")
        return self._wording(self.archive.configs[run.study][-1].sha256), self._imports if run.source else None

    @cached_property
    def _imports(self) -> str:
        return fingerprint([self.published.calls_key(run) for run in self.view.runs if run.source])

    def _texts(self, config: str) -> dict[str, str]:
        return {item.id: item.text for item in self.published.study_at(config).items}

    def _write_questions(self, config: str) -> Packs:
        texts, folder = list(self._texts(config).items()), _folder(self.view.index)
        addresses = [
            write_pack(self.writer, f"{folder}/questions.{config[:12]}.{number}{SUFFIX}", encoded(texts[cut]))
            for number, cut in enumerate(parts(texts, most_rows=20_000), 1)
        ]
        return Packs(addresses)

    def _write_run(self, run: Run) -> RunPacks:
        calls, page = self.published.calls(run), links.run(run.id)
        files = {
            sealed.file: (links.raw(sealed.file), f"{page}#f-{sealed.sha256[:12]}")
            for sealed in self.archive.segments.get(run.id, ())
        }
        prompts = self._prompts(run, calls, self._texts(run.config))
        facts, follow_ups = self.view.reply_facts(run), self._follow_ups(calls)
        packs = run_packs(RunContent(calls, prompts, facts, files, self.view.costs, follow_ups))
        alike = Counter(map(attrgetter("model", "served_model", "role", "outcome", "api"), calls))
        outcomes, roles = Counter[str](), Counter[str]()
        for (_, _, role, outcome, _), count in alike.items():
            outcomes[outcome] += count
            roles[role] += count
        return RunPacks(
            addresses=[write_pack(self.writer, f"{_folder(page)}/{name}", content) for name, content in packs],
            outcomes=outcomes,
            roles=roles,
            versions=sorted({(model, served or "") for model, served, *_ in alike}),
            contestants=sorted({model for model, _, role, *_ in alike if role not in _SERVING_ROLES}),
            own_roles=sorted(roles.keys() - _SERVING_ROLES),
            simulated=any(api == "simulated" for *_, api in alike),
        )

    def _follow_ups(self, calls: Sequence[Call]) -> dict[str, str]:
        """From the study, since an imported turn has no request."""
        study, later = self.view.study, (call for call in calls if call.turn > 1)
        said = ((call, follow_ups_to(study, call.item, call.condition)[call.turn - 2 :]) for call in later)
        return {call.id: texts[0] for call, texts in said if texts and not study.by_id[call.item].withheld}

    def _prompts(self, run: Run, calls: Sequence[Call], questions: Mapping[str, str]) -> dict[str, SentPrompt]:
        """From the record that settled each call. One segment is in memory at a time, and equal prompts are shared."""
        by_place = {(call.file, call.line): call for call in calls}
        prompts, known = {}, dict[SentPrompt, SentPrompt]()
        for sealed in self.archive.segments.get(run.id, ()):
            for line, record in enumerate(self.archive.read_copy(sealed, RecordedRequest), 1):
                if call := by_place.get((sealed.file, line)):
                    prompt = prompt_of(record, questions.get(call.item))
                    prompts[call.id] = known.setdefault(prompt, prompt)
        return prompts


def _paths(packs: Packs) -> Iterable[str]:
    return (address.partition("?")[0] for address in packs.addresses)


def _files(packs: Packs) -> Iterable[str]:
    return (path.lstrip("/") for path in _paths(packs))


def _folder(page: str) -> str:
    return page.rpartition("/")[0]
