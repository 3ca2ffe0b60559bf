"""A pilot's private page: one file outside the site, with no script and nothing to fetch."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from litmus_pipeline.collecting.piloting.pilot import PilotCall
from litmus_pipeline.collecting.piloting.results import is_refused, is_unreadable
from litmus_pipeline.collecting.piloting.summary import PilotSummary
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.publishing.viewer.prompts import RecordedRequest, SentPrompt, prompt_of
from litmus_pipeline.record.types import Call
from litmus_pipeline.routes import api_named


class _Shown(NamedTuple):
    call: Call
    prompt: SentPrompt | None  # None for an execution, and for an ask that was never sent
    output: str  # of an execution
    flags: list[str]


def write_page(lab: Lab, summary: PilotSummary) -> Path:
    pilot = summary.pilot
    # A match's ballots are about all of its replies, so they follow those and stand under none.
    nests = not kind_named(pilot.study.kind).in_rounds
    under: dict[tuple[str, str], list[_Shown]] = defaultdict(list)
    for tried in pilot.tried:
        under[tried.call.item, tried.call.about if nests else ""].append(_shown(tried))
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("page.html").render(
        pilot=pilot, summary=summary, under=under, tables=summary.results.tables(), now=lab.clock()
    )
    write_whole(path := lab.root / "data" / "pilots" / f"{pilot.study.name}.html", html.encode(), durable=False)
    return path


def _shown(tried: PilotCall) -> _Shown:
    call, record, output = tried.call, tried.record, ""
    if record and not tried.ask and call.outcome == "reply":
        output = str(api_named(record.api).parse(record.attempts[-1].body).get("output") or "")
    prompt = prompt_of(RecordedRequest.of(record), None) if record and tried.ask else None
    return _Shown(call, prompt, output, list(_flags(tried)))


def _flags(tried: PilotCall) -> Iterator[str]:
    call = tried.call
    is_reply = call.outcome == "reply"
    flags = {
        call.outcome: not is_reply,
        "simulated": call.api == "simulated",
        "cut off": call.truncated,
        "refused": is_reply and is_refused(call),
        "unreadable": is_reply and is_unreadable(call),
    }
    return (flag for flag, holds in flags.items() if holds)
