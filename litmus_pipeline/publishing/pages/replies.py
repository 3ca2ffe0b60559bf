"""A run's pages: every call with its outcome, its raw file and that file's fingerprints."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from litmus_pipeline.kinds.pagekit import Page, links
from litmus_pipeline.kinds.pagekit.page import parts_of
from litmus_pipeline.kinds.pagekit.reply_index import RunPage
from litmus_pipeline.publishing.environment import Writer
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published

MOST_CALLS = 400
MOST_BYTES = 700_000  # of calls; the rest of the megabyte is left for the frame and the list of files
LONGEST_TEXT = 40_000  # characters, which escaping can make five times as many bytes


class RawFile(NamedTuple):
    path: str
    original: str
    copy: str
    reason: str  # why it was redacted anew


class Heading(NamedTuple):
    """All that a run's pages show beside its calls and the lab's profile. While it stays the same, so do they."""

    run: Run
    study_title: str
    costs: bool
    dropped: str | None
    files: dict[str, RawFile]


class Shown(NamedTuple):
    call: Call
    group: tuple[str, str]  # the item and model of the call, or of the call that it reviews
    question: str  # the heading above it
    html: str


def heading_of(published: "Published", run: Run) -> Heading:
    archive = published.archive
    study = published.studies[run.study]
    files = {
        segment.file: RawFile(links.raw(segment.file), segment.sha256, copy.sha256, copy.reason)
        for segment in archive.segments.get(run.id, ())
        if (copy := archive.redactions.get(segment.file))
    }
    return Heading(run, study.title or study.name, published.costs[run.study], archive.dropped.get(run.id), files)


def write_run(published: "Published", writer: Writer, heading: Heading) -> list[RunPage]:
    run = heading.run
    calls = published.calls(run)
    shown = list(_shown(published, writer, heading, calls))
    choices = sorted({(each.group[1], each.call.outcome) for each in shown})
    context = {
        "heading": heading,
        "outcomes": Counter(call.outcome for call in calls),
        "roles": Counter(each.call.role for each in shown),
        "simulated": any(call.api == "simulated" for call in calls),
        "choices": [{"model": model, "outcome": outcome} for model, outcome in choices],
    }
    run_pages = []
    for part in parts_of(links.run(run.id), list(_filled(shown))):
        files = sorted({each.call.file for each in part.rows if each.call.file})
        writer.page(Page(part.path, "run.html", f"Run {run.id}", {**context, "part": part, "files": files}))
        last = part.rows[-1].group if part.rows else ("", "")
        run_pages.append(RunPage(part.path, last, " ".join(each.call.id for each in part.rows)))
    return run_pages


def in_reading_order(calls: Sequence[Call]) -> Iterator[tuple[Call, tuple[str, str]]]:
    """By item and model, each call followed by those that judge, run or translate it."""
    ids = {call.id for call in calls}
    below: dict[str, list[Call]] = defaultdict(list)
    for call in sorted(calls, key=lambda call: (call.item, call.model, call.condition, call.repeat, call.id)):
        below[call.about if call.about in ids else ""].append(call)
    return ((each, (call.item, call.model)) for call in below[""] for each in _with_reviews(call, below))


def _with_reviews(call: Call, below: dict[str, list[Call]]) -> Iterator[Call]:
    # As a closure this would refer to itself, and keep every run's calls until a full garbage collection.
    yield call
    for review in below.get(call.id, ()):
        yield from _with_reviews(review, below)


def _shown(published: "Published", writer: Writer, heading: Heading, calls: Sequence[Call]) -> Iterator[Shown]:
    texts = {item.id: item.text for item in published.study_at(heading.run.config).items}
    macros: Any = writer.env.get_template("call.html").module
    questions = {item: macros.question(item, texts.get(item)) for item in {call.item for call in calls}}
    before = None
    for call, group in in_reading_order(calls):
        anchor = None if group == before else links.group_anchor(*group)
        html = macros.call(call, group[1], anchor, heading.files.get(call.file or ""), LONGEST_TEXT, heading.costs)
        yield Shown(call, group, questions[group[0]], html)
        before = group


def _filled(shown: Sequence[Shown]) -> Iterator[list[Shown]]:
    page: list[Shown] = []
    used = 0
    for each in shown:
        size = len(each.html.encode()) + len(each.question.encode())
        if page and (used + size > MOST_BYTES or len(page) == MOST_CALLS):
            yield page
            page, used = [], 0
        page.append(each)
        used += size
    yield page
