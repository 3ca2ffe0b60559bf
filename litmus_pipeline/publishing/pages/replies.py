"""The pages that show a study's calls: each run's own, any selection of replies, and two selections side by side."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from litmus_pipeline.kinds.columns import questions_by
from litmus_pipeline.kinds.pagekit import Page, StudyView, formats, links, paged
from litmus_pipeline.kinds.pagekit.view import OtherItem
from litmus_pipeline.publishing.environment import Writer
from litmus_pipeline.publishing.packs import SUFFIX, encoded
from litmus_pipeline.publishing.viewer.comparisons import listed_comparisons, write_comparisons
from litmus_pipeline.publishing.viewer.writing import RunPacks, StudyPacker, write_pack
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published

_COMPARISONS_A_PAGE = 600


class RawFile(NamedTuple):
    name: str
    original: str
    copy: str
    reason: str  # why it was redacted anew


def write_replies(packer: StudyPacker) -> set[tuple[str, str]]:
    """Call it once the kind's pages are written. Returns each model with each name that it was served under."""
    published, archive, view, writer = packer.published, packer.archive, packer.view, packer.writer
    about = _path(view, "about")
    listed = []
    for run in reversed(archive.runs_of(view.name)):
        packs = packer.run(run)
        entry = _entry(run, packs, packer.questions(run.config))
        context = {"run": run, "packs": packs, "dropped": archive.dropped.get(run.id), "files": [*_files(archive, run)]}
        # With no version in the address of `about`, a run's page stays the same when that changes.
        source: dict[str, Any] = {"about": about, "runs": [entry]}
        writer.page(Page(links.run(run.id), "run.html", f"Run {run.id}", {"view": view, "source": source, **context}))
        if run.id not in archive.dropped:
            listed.append(entry)
    write_pack(writer, about, encoded(_about(published, view, writer)))
    write_pack(writer, _path(view, "runs"), encoded(listed))
    source = {"about": about, "list": _path(view, "runs")}
    writer.page(view.page(links.replies(view.name), "replies.html", "Replies", source=source))
    source["measured"] = write_comparisons(view, writer)
    for part in paged(links.compare(view.name), listed_comparisons(view), _COMPARISONS_A_PAGE):
        writer.page(view.page(part.path, "compare.html", "Compare", source=source, part=part))
    return {version for entry in listed for version in entry["versions"]}


def _path(view: StudyView[Any], name: str) -> str:
    return view.path(name).removesuffix(".html") + SUFFIX


def _entry(run: Run, packs: RunPacks, questions: list[str]) -> dict[str, Any]:
    """Enough to tell that a selection has nothing in a run, without loading it."""
    return {
        "id": run.id,
        "day": run.day.isoformat(),
        "date": formats.day(run.day),
        "edition": str(run.edition),
        "cadence": run.cadence,
        "page": links.run(run.id),
        "index": packs.addresses[-1],
        "questions": questions,
        "versions": packs.versions,
        "outcomes": list(packs.outcomes),
        "roles": list(packs.roles),
        "own_roles": packs.own_roles,
        "contestants": packs.contestants,
    }


def _about(published: "Published", view: StudyView[Any], writer: Writer) -> dict[str, Any]:
    """What stands around a study's replies, and may change when they do not."""
    editor: Any = writer.env.globals["editor"]
    notes = [
        note for note in published.notes if note.study in (view.name, "") and (note.item or note.model or note.call)
    ]
    items = {item: OtherItem(view.question(item), view.item(item), item) for item in view.items}
    items |= view.hook("other_items") or {}
    groups = {column: questions_by(view.study, column) for column in view.study.split_by}
    if view.replacements:
        groups["replaced"] = {"no": [item for item in view.items if item not in view.replacements]}
    return {
        "replies": links.replies(view.name),
        "compare": links.compare(view.name),
        "items": [(item, own.path) for item, own in items.items() if own.path in writer.paths],
        # Most questions are headed by their own words, which the viewer has already.
        "titles": [
            (item, own.title)
            for item, own in items.items()
            if item not in view.items or own.title != view.items[item].text
        ],
        "groups": [(column, _group_of_each(items, by_value)) for column, by_value in groups.items()],
        "editions": {str(edition): view.edition_name(edition) for edition in view.edition_days},
        "pictures": list(view.pictures.items()),
        "notes": [(note.item, note.model, note.call, str(editor.notes([note]))) for note in notes],
    }


def _group_of_each(items: dict[str, OtherItem], by_value: dict[str, list[str]]) -> list[tuple[str, str]]:
    values = {question: value for value, questions in by_value.items() for question in questions}
    return [(item, values[own.question]) for item, own in items.items() if own.question in values]


def _files(archive: Archive, run: Run) -> Iterator[RawFile]:
    for sealed in archive.segments.get(run.id, ()):
        if copy := archive.redactions.get(sealed.file):
            yield RawFile(sealed.file, sealed.sha256, copy.sha256, copy.reason)
