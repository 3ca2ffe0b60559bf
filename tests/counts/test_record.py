"""Plans, amendments and dropped runs on the study page, and what is refused before anything is sent."""

import re
from html import unescape

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.files import sha256
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, litmus, make_lab, table

PLAN = "We expect tea.\n"


def write_lab(root, provider, files=(), **changes):
    settings = {"routes": {"desk": {"api": "openai", "base_url": provider.url}}, "models": {"m": {"route": "desk"}}}
    questions = [{"id": "drink", "text": "Which drink?"}]
    study = {"kind": "counts", "models": ["m"], "questions": questions, "repeats": 2, **changes}
    return make_lab(root, settings, {"poll": study}, {f"studies/poll/{name}": text for name, text in files})


def words(root):
    page = (root / "site/studies/poll/index.html").read_text()
    return " ".join(unescape(re.sub(r"<[^>]+>", "", page)).split())


@pytest.mark.slow
def test_a_plan_its_amendment_and_a_dropped_run_are_on_the_study_page(tmp_path, provider):
    clock = Calendar()
    root = build(write_lab(tmp_path, provider, [("plan.md", PLAN)], plan="plan.md"), clock, ask=False)
    assert "This plan was published before the first ask" in words(root)
    assert sha256(PLAN.strip().encode()) in words(root)

    clock.advance()
    provider.respond = lambda request: "Coffee"
    collect(load_lab(root, clock))
    (spoiled,) = load_lab(root).archive.runs
    clock.advance()
    write_lab(root, provider, [("plan.md", "We expect cocoa.\n")], plan="plan.md")
    provider.respond = lambda request: "Tea"
    collect(load_lab(root, clock), again=True)
    assert litmus(root, "drop", spoiled, "--reason", "The wrong <server> answered.").exit_code == 0
    page = words(build(root))

    assert "An earlier plan was published before the first ask, on 2 Mar 2026" in page
    assert re.search(r"4 Mar 2026, 06:00 UTC: plan changed.*- .*We expect tea\..*\+ .*We expect cocoa\.", page)
    assert re.search(rf"3 Mar 2026 ?dropped The wrong <server> answered\.[^A-Za-z]*{spoiled}", page)
    assert [(row["answer"], row["count"]) for row in table(root, "poll", "counts")] == [("Tea", 2)]


@pytest.mark.parametrize(
    ("files", "changes", "message"),
    [
        (
            [],
            {"questions": [{"id": "q", "text": "{size} or {who}?"}], "grids": {"q": {"variables": {"size": [1]}}}},
            r"study.yaml:\d+: .*uses \{who\}, which its grid lacks",
        ),
        ([("a.csv", "alias,answer\nchai,Tea\nChai!,Coffee\n")], {"aliases": "a.csv"}, "a.csv:3: 'Chai!' points both"),
    ],
)
def test_bad_input_is_refused_before_anything_is_sent(tmp_path, provider, files, changes, message):
    result = litmus(write_lab(tmp_path, provider, files, **changes), "run")
    assert (result.exit_code, provider.requests) == (2, [])
    assert re.search(message, result.output)


def test_a_yellow_line_that_is_not_in_its_reply_stops_the_asks_that_are_due(tmp_path, provider):
    root = write_lab(tmp_path, provider)
    collect(load_lab(root))
    history = StudyHistory(load_lab(root), "poll")
    reply = history.calls(history.runs[0])[0].id
    marks = f"reply,mark,quote,why,by\n{reply},yellow_line,Never said.,Odd.,The desk\n"
    result = litmus(write_lab(root, provider, [("marks.csv", marks)], marks="marks.csv", repeats=5), "run")
    assert (result.exit_code, len(provider.requests)) == (2, 2)
    assert f"marks.csv:2: 'Never said.' is not in reply {reply}" in result.output


def test_words_that_an_option_showed_cannot_leave_the_grid(tmp_path, provider):
    def write(**drinks):
        questions = [{"id": "q", "text": "Will you have {drink}?", "options": ["Some {drink}", "Nothing"]}]
        return write_lab(tmp_path, provider, questions=questions, grids={"q": {"variables": {"drink": drinks}}})

    collect(load_lab(write(hot="green tea", cold="iced milk")))
    result = litmus(write(hot="green tea"), "check")
    assert (result.exit_code, "drink=cold was asked as 'iced milk'" in result.output) == (2, True)
