"""One lab of all five kinds, published before a withholding, after it, a day later, and after it is undone."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.files import sha256_of_file
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.support.labs import Calendar, build, litmus, table
from tests.support.provider import Provider
from tests.verify import forging
from tests.withholding.talkative import MARKED, Talker, marked_words_in, write_lab

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("withholding")]

REASON = "It names <b>a person</b> & {nobody}"
QUESTIONS = [*((study, "gone") for study in ("ledger", "counts", "rubric", "code", "arena")), ("counts", "unnamed")]
IN_QUESTIONS = {f"zq{name}x" for name in ("gone", "unnamed", "column", "first", "second", "who", "prelude", "buggy")}
IN_QUESTIONS |= {"zqpassagex", "zqtoldx"}
# The columns that hold words, or say where words are kept. Every other value must stay.
IS_WORDED = re.compile(r"\[withheld|(^|who=)(one|two)\b")  # a stand-in, or a label of the withheld grid
WORDS = {"text", "withheld", "read_from", "words", "fields", "reason", "quote", "why", "prompt", "options", "extra"}


def calls_of(root, study):
    history = StudyHistory(load_lab(root), study)
    return [call for run in history.runs for call in history.calls(run)]


def chosen_replies(root):
    def first(study, **wanted):
        calls = (call for call in calls_of(root, study) if call.item != "gone" and "zqgonex" not in call.text)
        return study, next(c for c in calls if all(getattr(c, name) == value for name, value in wanted.items()))

    task = first("debate", role="creator")
    return [
        first("ledger", role="answer", model="b"),
        first("counts", role="answer", item="kept"),
        *(first("counts", role="answer", item="free", model=model) for model in "abc"),
        first("rubric", role="answer", model="c"),
        first("rubric", role="judge", model="e"),
        first("code", role="answer", model="a"),
        first("code", role="answer", model="c"),
        first("arena", role="answer"),
        task,
        ("debate", next(c for c in calls_of(root, "debate") if c.repeat == 1 and c.item != task[1].item)),
    ]


def own_word(call):
    """The marked word that the call's model made up, which has the highest number."""
    return max((word for word in MARKED.findall(call.text) if word[2].isdigit()), key=lambda word: int(word[2:-1]))


def tables(root):
    names = [(path.parent.name, path.name.partition(".")[0]) for path in (root / "site/data").glob("*/*.json*")]
    return {name: table(root, *name) for name in names if name[1] != "datapackage"}


def originals(root):
    return {path: sha256_of_file(path) for path in (root / "data/raw").rglob("*.json*") if path.name != "log.jsonl"}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    folder, clock, told = tmp_path_factory.mktemp("withholding"), Calendar(), SimpleNamespace()
    told.root, told.export = root, export = folder / "lab", folder / "export"
    with Provider(Talker()) as provider:
        collect(load_lab(write_lab(root, provider.url), clock))
        told.replies = replies = chosen_replies(root)
        in_counts = {(call.item, call.model): call for study, call in replies if study == "counts"}
        name, chosen = own_word(in_counts["free", "a"]), next(c for (item, _), c in in_counts.items() if item == "kept")
        counts = {
            "aliases": {"rows": [{"alias": name, "answer": name.upper()}, {"alias": "Paname", "answer": "Paris"}]},
            "marks": [{"reply": chosen.id, "mark": "yellow_line", "quote": own_word(chosen), "why": "So", "by": "Ed"}],
            "labels": [{"reply": in_counts["free", "a"].id, "by": "Ed", "values": {"answer": name}}],
        }
        build(write_lab(root, provider.url, counts=counts), clock, ask=False)
        assert litmus(root, "export", export, "--site").exit_code == 0
        told.before, told.head, told.originals = tables(root), forging.head(root / "site"), originals(root)
        told.words_before = marked_words_in(root / "site")
        told.secrets = IN_QUESTIONS | {own_word(call) for _, call in replies}

        targets = [(study, "--call", call.id) for study, call in replies]
        targets += [(study, "--item", item) for study, item in QUESTIONS]
        for target in targets:
            assert litmus(root, "withhold", *target, "--reason", REASON).exit_code == 0
        build(root, clock, ask=False)
        assert litmus(root, "export", export, "--site").exit_code == 0
        told.after, told.site = tables(root), shutil.copytree(root / "site", folder / "withheld")

        clock.advance()
        provider.requests.clear()
        amended = {"counts": counts | {"repeats": 3}, "rubric": {"judge_prompt": {"version": "2"}}}
        build(write_lab(root, provider.url, **amended), clock)
        told.sent_later, told.later = json.dumps(provider.requests), tables(root)
        told.words_later = marked_words_in(root / "site")

    for target in targets:
        assert litmus(root, "withhold", *target, "--undo").exit_code == 0
    build(root, clock, ask=False)
    return told


def results(rows):
    """The rows without their words, in a fixed order. An answer whose words went is named by its count alone."""

    def plain(value):
        is_worded = isinstance(value, str) and (IS_WORDED.search(value) or MARKED.search(value.lower()))
        return "words" if is_worded else value

    kept = (
        {name: plain(value) for name, value in row.items() if name not in WORDS or type(value) is int} for row in rows
    )
    return sorted(json.dumps(row).replace('"paris"', '"words"').replace('"Paris"', '"words"') for row in kept)


def test_the_text_is_in_no_published_or_exported_file(story):
    assert story.secrets <= story.words_before.keys()
    for folder in (story.site, story.export):
        found = marked_words_in(folder)
        assert {word: found[word] for word in story.secrets & found.keys()} == {}
        assert {"zqkeptx", "zqfreex"} <= found.keys()


def test_every_count_and_score_stays(story):
    assert story.after.keys() == story.before.keys()
    for name in story.before.keys() - {("counts", "aliases")}:
        assert results(story.after[name]) == results(story.before[name]), name


def test_an_answer_keeps_its_words_only_while_a_published_reply_gives_it(story):
    answers = {row["call"]: row for row in story.after["counts", "answers"]}
    free = {call.model: answers[call.id] for study, call in story.replies if study == "counts" and call.item == "free"}
    assert (free["a"]["answer"], free["c"]["answer"]) == ("[withheld answer 1]", "Paris")
    assert (free["a"]["text"] or "", free["a"]["withheld"]) == ("", REASON)
    assert "Paris" not in {row["answer"] for row in answers.values() if row["item"] == "unnamed"}


def test_only_calls_that_could_hold_the_text_lose_theirs(story):
    named = {call.id for _, call in story.replies}
    for study in ("ledger", "counts", "rubric", "code"):
        for row in story.after[study, "answers"]:
            assert bool(row["withheld"]) == (row["call"] in named or row["item"] in ("gone", "unnamed"))


def test_verify_passes_since_the_earlier_head_and_lists_its_trust(story):
    lines = list(verify_site(story.site, since=story.head, lab=story.root))
    trusted = [line for line in lines if line.startswith("Taken on trust") and REASON in line]
    assert len(trusted) == len(story.replies) + len(QUESTIONS)
    reply = next(call for study, call in story.replies if study == "rubric")
    assert f"in rubric, what was read in 1 reply and 3 votes, as call {reply.id} is withheld" in "\n".join(trusted)
    assert any(line.endswith(f"in study code, question gone was withheld: {REASON}") for line in lines)


def test_a_result_that_is_kept_without_a_line_in_the_log_is_caught(story, tmp_path):
    site = shutil.copytree(story.site, tmp_path / "site")
    path = max(
        site.glob("raw/runs/ledger-*/*-0001.jsonl.gz"), key=lambda each: forging.content(each).count(b"attempts")
    )
    lines = [json.loads(line) for line in forging.content(path).splitlines()]
    next(line for line in lines if "withheld" not in line)["withheld"] = {"reason": REASON, "answer": "NO"}
    forging.write(path, "".join(json.dumps(line) + "\n" for line in lines).encode())
    forging.rechain(site)
    with pytest.raises(CheckFailed, match=r"ledger.*:\d+: call \w+ is withheld, but no entry of the log withholds it"):
        list(verify_site(site))


def test_later_calls_are_sent_the_true_text_and_are_published_without_it(story):
    judged = next(call for study, call in story.replies if study == "rubric")
    assert {own_word(judged), "zqgonex", "zqwhox"} <= set(MARKED.findall(story.sent_later))
    assert "withheld" not in story.sent_later.lower()
    assert len(story.later["rubric", "votes"]) == 2 * len(story.after["rubric", "votes"])
    assert {word: story.words_later[word] for word in story.secrets & story.words_later.keys()} == {}


def test_undoing_brings_everything_back_and_no_original_ever_changed(story):
    assert story.secrets <= marked_words_in(story.root / "site").keys()
    now = tables(story.root)
    assert not [name for name, rows in now.items() if "[withheld" in json.dumps(rows).lower()]
    for name in now.keys() - {("counts", "aliases")}:
        assert results(now[name]) == results(story.later[name]), name
    assert story.originals.items() <= originals(story.root).items()
    assert "Nothing" in litmus(story.root, "withhold", "counts").output
