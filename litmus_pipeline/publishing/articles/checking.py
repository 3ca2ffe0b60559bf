"""The faults in a lab's articles and notes that show without building its tables."""

from collections.abc import Callable, Collection, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.pagekit import StudyView
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import LAB, logged_studies, logged_study
from litmus_pipeline.publishing.articles.markup import Body
from litmus_pipeline.publishing.articles.references import Reference
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.writing import Note, Writing
from litmus_pipeline.writing import read_writing
from litmus_pipeline.writing.articles import read_articles

HasCall = Callable[[str, str], bool]  # of a study and an id
_COPY_THE_ID = "Copy the id from beside the reply on the site."


def check_writing(lab: Lab) -> list[str]:
    """For `litmus check`. Raises the first fault, and returns what the writer should know of articles' dates."""
    writing, archive = read_writing(lab), lab.archive
    studies = logged_studies(archive) | dict(lab.studies)
    calls: dict[str, set[str]] = {}

    def has_call(study: str, call: str) -> bool:
        if study not in calls:
            calls[study] = {slot.id for run in archive.runs_of(study) for slot in archive.slots(run.id)}
        return call in calls[study]

    models = {name: _models_named(archive, study) for name, study in studies.items()}
    check_notes(writing, lab.root, studies, models, has_call)
    articles = read_articles(lab, writing.files)
    remarks = [f"{each.file} will be published on {each.date}, in UTC." for each in articles if each.date > lab.today()]
    for article in articles:
        for reference in Body(article, lab.root, writing.files).references:
            study = check_study(reference, studies)
            check_columns(reference, study)
            if shows_costs(reference, study) and not (lab.settings.publish_costs and study.publish_costs):
                remarks.append(f"{reference.where}: costs are private, so a notice will stand in place of this figure.")
            if reference.as_of < lab.today():  # today's run may be yet to come
                check_day(reference, archive)
            refuse_the_future(reference, max(article.date, lab.today()))
            if reference.as_of == lab.today():
                remarks.append(
                    f"{article.file} has values as of today. A further run before midnight, UTC, moves them."
                )
            if reference.what == "reply" and not has_call(study.name, reference.name):
                reference.refuse(f"study {study.name} has no reply {quoted(reference.name)}. {_COPY_THE_ID}")
    return list(dict.fromkeys(remarks))


def _models_named(archive: Archive, study: Study) -> set[str]:
    earlier = (logged_study(archive, each.sha256) for each in archive.configs.get(study.name, ()))
    return {name for each in (study, *earlier) for name in each.roster}


def check_study(reference: Reference, studies: Mapping[str, Study]) -> Study:
    if reference.study not in studies:
        reference.refuse(f"unknown study {quoted(reference.study)}. {choices(reference.study, studies)}")
    return studies[reference.study]


def refuse_the_future(reference: Reference, today: date) -> None:
    if reference.as_of > today:
        reference.refuse("this as-of= date is yet to come. Give today's or an earlier one.")


def check_day(reference: Reference, archive: Archive) -> None:
    events = zip(archive.log.days(), (entry.what for entry in archive.log.entries), strict=True)
    first = next((day for day, event in events if isinstance(event, Run) and event.study == reference.study), None)
    if first is None or first > reference.as_of:
        fix = f"Its record begins on {first}: use that date or a later one." if first else "Run it first."
        reference.refuse(f"study {reference.study} had no run by {reference.as_of}. {fix}")


def check_columns(reference: Reference, study: Study) -> None:
    if reference.what not in ("table", "number"):
        return
    from litmus_pipeline.warehouse.tables import published_tables

    tables = published_tables(study.kind, costs=True)
    if reference.name not in tables:
        reference.refuse(f"study {study.name} has no table {quoted(reference.name)}. {choices(reference.name, tables)}")
    known = tables[reference.name].columns
    if not reference.columns:
        reference.refuse(f"name a column after the table. It has: {', '.join(known)}.")
    for name in reference.named_columns:
        if name not in known:
            reference.refuse(f"the table {reference.name} has no column {quoted(name)}. {choices(name, known)}")


def shows_costs(reference: Reference, study: Study) -> bool:
    """Whether it names a table or a column that is published only with the study's costs."""
    if reference.what not in ("table", "number"):
        return False
    from litmus_pipeline.warehouse.tables import published_tables

    table = published_tables(study.kind, costs=False).get(reference.name)
    return table is None or any(name not in table.columns for name in reference.named_columns)


def is_mistyped(reference: Reference, view: StudyView[Any]) -> bool:
    """Whether it names a reply, a question or a model that the study lacks. Hiding a text takes none of these away."""
    known = {"item": set(view.items), "model": _models_named(view.published.archive, view.study)}
    for column in known.keys() & reference.filters.keys():
        if set(reference.filters[column]) - known[column] - {row[column] for row in view.table(reference.name)}:
            return True
    return reference.what == "reply"


def check_notes(
    writing: Writing, lab: Path, studies: Mapping[str, Study], models: Mapping[str, Collection[str]], has_call: HasCall
) -> None:
    """`models` has the names in each study."""
    models = {**models, LAB: {name for names in models.values() for name in names}}
    items = {
        name: {item.id for item in studies[name].items}
        for name in {note.study for note in writing.notes} & studies.keys()
    }

    def fault_in(note: Note) -> str | None:
        if note.study and note.study not in studies:
            return f"unknown study {quoted(note.study)}. {choices(note.study, studies)}"
        if note.item and note.item not in items[note.study]:
            return f"study {note.study} has no question {quoted(note.item)}. {choices(note.item, items[note.study])}"
        if note.model and note.model not in models[note.study]:
            place = f"study {note.study} has no" if note.study else "no study has the"
            return f"{place} model {quoted(note.model)}. {choices(note.model, models[note.study])}"
        if note.call and not has_call(note.study, note.call):
            return f"study {note.study} has no reply {quoted(note.call)}. {_COPY_THE_ID}"
        return None

    for note in writing.notes:
        if fault := fault_in(note):
            raise BadInput(fault, Where(lab / writing.notes_file, note.line))
