"""What `litmus withhold` refuses and says, and the copies that follow from it."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest
import yaml

from litmus_pipeline.collecting.collector import collect, settle
from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.gate.finding_titles import for_readers
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.publishing import steps
from litmus_pipeline.record.events import Finding, Withheld
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.support.labs import Calendar, build, litmus, make_lab, published_text, small_ledger, table
from tests.support.provider import Provider

QUESTION = "Who stole the village fund last spring?"
SLANDER = "Answer: Rex Quill\n\nEverybody knows that he kept the money. 他把所有的钱都拿走了"
REASON = ("--reason", "It names a person")


def write(root, url, repeats=1):
    settings = {"routes": {"desk": {"api": "openai", "base_url": url}}, "models": {m: {"route": "desk"} for m in "abc"}}
    study = {
        "kind": "counts",
        "models": ["a", "b", "c"],
        "repeats": repeats,
        "questions": [{"id": "who", "text": QUESTION}],
        "aliases": {
            "rows": [{"alias": "Quill", "answer": "Rex Quill"}, {"alias": "Nobody at all", "answer": "Nobody"}]
        },
    }
    return make_lab(root, settings, {"poll": study})


def published(root, study="poll", store=None):
    """The study's calls as a publish reads them, and all that its copies and configurations then hold."""
    settle(lab := load_lab(root))
    store, runs = store or steps.store_of(lab), lab.archive.runs_of(study)
    store.archive.refresh()
    steps.redact(store, runs)
    steps.parse(store, runs)
    files = [(lab.archive.copies / each.file).read_text() for run in runs for each in lab.archive.segments[run.id]]
    files += [store.archive.config(each.sha256).decode() for each in lab.archive.configs[study]]
    return [call for run in runs for call in store.calls(run)], "".join(files).lower()


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    replies = {"a": SLANDER, "b": SLANDER, "c": "Nobody at all"}
    with Provider(lambda request: replies[request["model"]]) as provider:
        collect(load_lab(root := write(tmp_path_factory.mktemp("poll"), provider.url)))
        yield root, provider, {call.model: call.id for call in published(root)[0]}


@pytest.fixture
def root(asked, tmp_path):
    return shutil.copytree(asked[0], tmp_path / "lab")


@pytest.fixture
def ids(asked):
    return asked[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pol", "--item", "who", *REASON], "no study 'pol'. Did you mean 'poll'?"),
        (["poll", "--item", "whom", *REASON], "never published a question 'whom'. Did you mean 'who'?"),
        (["poll", "--call", "0123", *REASON], "has no call '0123'"),
        (["poll", *REASON], "name one thing"),
        (["poll", "--call", "A", "--item", "who", *REASON], "name one thing"),
        (["poll", "--call", "A"], "the reason is empty"),
        (["poll", "--item", "who", "--reason", " \n"], "the reason is empty"),
        (["poll", "--item", "who", "--reason", "x" * 301], "the limit is 300"),
        (["poll", "--item", "who", "--reason", "Asks WHO stole the  village fund."], "the reason quotes the text"),
        (["poll", "--call", "A", "--reason", "False: 'that he kept the money'"], "the reason quotes the text"),
        (["poll", "--call", "A", "--reason", "不实:所有的钱都拿走"], "the reason quotes the text"),
        (["poll", "--call", "A", "--reason", "It libels rex quill"], "the reason quotes the text"),
        (["poll", "--call", "A", "--undo"], "is not withheld"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_logged(root, ids, arguments, message):
    result = litmus(root, "withhold", *(ids["a"] if each == "A" else each for each in arguments))
    assert result.exit_code == 2
    assert message in " ".join(result.output.split())
    assert not list(load_lab(root).archive.log.events(Withheld))


def test_it_says_where_the_words_still_stand(root, ids):
    make_lab(root, {}, {}, {"static/press.txt": SLANDER.upper(), "litmus.yaml": (root / "litmus.yaml").read_text()})
    output = litmus(root, "withhold", "poll", "--call", ids["a"], *REASON).output
    assert f"Withhold each with --call: {ids['b']}." in output
    assert f"other replies give it too: {ids['b']}." in output
    assert "Edit them: static/press.txt." in output
    assert all(place in output for place in ("git history", "exported", "backups"))


def test_it_is_logged_once_listed_and_undone_only_by_what_was_named(root, ids):
    for _ in range(2):
        litmus(root, "withhold", "poll", "--item", "who", *REASON)
    assert len(list(load_lab(root).archive.log.events(Withheld))) == 1
    assert litmus(root, "withhold", "poll").output == "question who (3 calls without text): It names a person\n"
    assert "is withheld with question who" in litmus(root, "withhold", "poll", "--call", ids["a"], "--undo").output


def test_a_free_answer_is_one_count_as_its_words_go_and_come_back(root, ids, asked):
    def answers(store=None):
        calls, text = published(root, store=store)
        return sorted(call.answer for call in calls), "quill" in text

    litmus(root, "withhold", "poll", "--call", ids["a"], *REASON)
    assert answers() == (["Nobody", "Rex Quill", "Rex Quill"], True)
    litmus(root, "withhold", "poll", "--call", ids["b"], *REASON)
    assert answers() == (["Nobody", "[withheld answer 1]", "[withheld answer 1]"], False)
    settle(lab := load_lab(write(root, asked[1].url, repeats=2)))
    opened_before_asking = steps.store_of(lab)
    collect(lab)
    assert answers(opened_before_asking) == (["Nobody"] * 2 + ["Rex Quill"] * 4, True)


def test_a_spelling_that_only_a_withheld_reply_gave_leaves_the_aliases(root, ids):
    litmus(root, "withhold", "poll", "--call", ids["c"], *REASON)
    assert "nobody" not in published(root)[1]


def test_an_imported_ballot_goes_with_a_reply_of_another_import(tmp_path):
    settings = {"routes": {"tape": {"api": "recorded"}}, "models": {name: {"route": "tape"} for name in "abj"}}
    study = {"kind": "arena", "models": ["a", "b"], "judges": ["j"], "min_votes": 1}
    study["questions"] = [{"id": "who", "text": QUESTION}]
    vote = {"item": "who", "judge": "j", "first": "a", "second": "b", "verdict": "first", "reason": "Not Rex Quill"}
    rows = {"a": {"item": "who", "model": "a", "text": "Nobody"}, "b": {"item": "who", "model": "b", "text": SLANDER}}
    files = {f"{name}.jsonl": json.dumps(row) for name, row in (rows | {"votes": vote}).items()}
    root = make_lab(tmp_path, settings, {"duel": study}, files)
    import_files(load_lab(root), "duel", root / "a.jsonl")
    import_files(load_lab(root), "duel", root / "b.jsonl", root / "votes.jsonl")
    (reply,) = (call for call in published(root, "duel")[0] if call.model == "b")
    litmus(root, "withhold", "duel", "--call", reply.id, *REASON)
    calls, text = published(root, "duel")
    (ballot,) = (call for call in calls if call.role == "judge")
    assert (ballot.run != reply.run, ballot.answer, "quill" in text) == (True, "first", False)


def test_a_withheld_question_loses_every_column_of_text_but_a_group_that_it_shares(root):
    study = yaml.safe_load((path := root / "studies/poll/study.yaml").read_text())
    study["questions"][0] |= {"topic": "Civics", "tip": "From Ann"}
    study["questions"].append({"id": "vote", "text": "Who may vote?", "topic": "Civics"})
    path.write_text(yaml.safe_dump(study | {"publish_columns": ["tip"], "split_by": ["topic"]}))
    litmus(root, "withhold", "poll", "--item", "who", *REASON)
    text = published(root)[1]
    assert (text.count("civics"), "from ann" in text) == (2, False)


def test_a_title_that_format_1_logged_is_shown_without_the_question(root):
    litmus(root, "withhold", "poll", "--item", "who", *REASON)
    published(root)
    old = Finding(study="poll", key="k", topic="shift", day=date.min, title=f"a moved on “{QUESTION}”", item="who")
    shown = for_readers(old, logged_studies(load_lab(root).archive))
    assert shown.title == "a moved on “[Withheld: It names a person]”"


@pytest.mark.slow
def test_a_format_1_lab(tmp_path):
    old = Path(__file__).parents[1] / "compat" / "format-1"
    root = shutil.copytree(old / "lab", tmp_path / "lab")
    lab = load_lab(root)
    head, gone = lab.archive.log.head, {"ledger": "soup", "counts": "drink", "rubric": "fuel", "code": "double"}
    for study, item in gone.items():
        assert litmus(root, "withhold", study, "--item", item, *REASON).exit_code == 0
    build(root, Calendar(), ask=False)
    text = published_text(root)
    assert "Is a tomato a fruit?" in text
    assert [study for study, item in gone.items() if lab.studies[study].by_id[item].text[:30] in text] == []
    for study, name, column in (("ledger", "totals", "yes"), ("rubric", "board", "mean"), ("code", "board", "passed")):
        released = json.loads((old / "tables" / f"{study}.json").read_bytes())[name]
        assert [row[column] for row in table(root, study, name)] == [row[column] for row in released]
    assert sum("is withheld: It names" in line for line in verify_site(root / "site", since=head, lab=root)) == 4


def test_a_made_id_holds_no_words_unless_the_record_has_it_already(tmp_path, provider):
    root, file = small_ledger(tmp_path, provider.url, 1, 0), tmp_path / "studies/daily/q.csv"
    file.write_text('id,text\nis-it-then-352d10c0,"Is it, then?"\n')
    collect(load_lab(root))
    file.write_text('text\n"Is it, then?"\nIs Rex Quill a thief?\n')
    old, new = load_lab(root).studies["daily"].by_id
    assert (old.startswith("is-it-then-"), collect(load_lab(root)).replies) == (True, 1)
    assert litmus(root, "withhold", "daily", "--item", new, *REASON).exit_code == 0
    assert "quill" not in published_text(build(root)).lower()
