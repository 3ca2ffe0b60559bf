"""A withheld text stays out through imports, renames and amendments, wherever the lab quotes it."""

import json
import shutil

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.support.labs import build, litmus, make_lab, published_text, table
from tests.support.provider import Provider

pytestmark = pytest.mark.slow

QUESTION = 'Did "Rex Quill" steal the <village> fund & flee?'
SLANDER = "Everybody knows that Rex Quill\nkept the money."
REASON = ("--reason", "It names a person")
QUESTIONS = [{"id": "who", "text": QUESTION}, {"id": "sky", "text": "Is the sky blue?"}]
TAPE = {"routes": {"tape": {"api": "recorded"}}, "models": {name: {"route": "tape"} for name in "ab"}}


def desk(url, **settings):
    models = {name: {"route": "desk", "maker": name} for name in "abj"}
    return {"routes": {"desk": {"api": "openai", "base_url": url}}, "models": models, **settings}


def counts(**settings):
    return {"kind": "counts", "models": ["a", "b"], "repeats": 1, "questions": QUESTIONS} | settings


def calls_of(root, study):
    history = StudyHistory(load_lab(root), study)
    return [call for run in history.runs for call in history.calls(run)]


def withhold(root, *arguments):
    result = litmus(root, "withhold", *arguments, *REASON)
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def verified(root):
    return "\n".join(verify_site(root / "site", lab=root))


def test_a_reply_stays_withheld_when_it_is_imported_again(tmp_path):
    said = [("a", "sky", SLANDER), ("b", "sky", "Pat Doe"), ("a", "sea", "Blue"), ("b", "sea", "Pat Roe")]
    rows = "\n".join(json.dumps({"model": model, "item": item, "text": text}) for model, item, text in said)
    study = counts(questions=[{"id": item, "text": f"Who owns the {item}?"} for item in ("sky", "sea")])
    root = make_lab(tmp_path, TAPE, {"poll": study, "other": study}, {"replies.jsonl": rows})
    (run,) = import_files(load_lab(root), "poll", root / "replies.jsonl").runs
    named = [call.id for call in calls_of(root, "poll") if call.item == "sky"]
    for call in named:
        withhold(root, "poll", "--call", call)
    assert litmus(root, "drop", run, "--reason", "A slip").exit_code == 0
    for name in ("poll", "other"):
        import_files(load_lab(root), name, root / "replies.jsonl")

    text = published_text(build(root, ask=False)).lower()
    assert [words in text for words in ("quill", "pat doe", "pat roe")] == [False, False, True]
    assert verified(root).count("is withheld: It names a person") == 6

    for call in named:
        assert litmus(root, "withhold", "poll", "--call", call, "--undo").exit_code == 0
    assert {row["text"] for row in table(build(root, ask=False), "other", "answers")} == {text for *_, text in said}


def test_a_question_stays_withheld_under_a_new_folder_and_a_new_id(tmp_path):
    with Provider(lambda request: f"You ask: {request['messages'][-1]['content']}") as provider:
        collect(load_lab(root := make_lab(tmp_path, desk(provider.url), {"poll": counts()})))
        withhold(root, "poll", "--item", "who")
        shutil.rmtree(root / "studies" / "poll")
        questions = [*QUESTIONS, {"id": "again", "text": f"Be brief. {QUESTION.upper()}"}]
        questions.append({"id": "read", "text": "Is that fair?", "passage": f"She asked: {QUESTION}"})
        build(make_lab(root, desk(provider.url), {"survey": counts(questions=questions)}))
    assert "quill" not in published_text(root).lower()
    assert {row["item"] for row in table(root, "survey", "answers") if row["withheld"]} == {"who", "again", "read"}
    assert "in survey, what was read in 2 replies, as question again is withheld" in verified(root)
    refused = litmus(root, "withhold", "survey", "--item", "who", "--undo")
    assert "is withheld with question who of study poll" in " ".join(refused.output.split())


def test_the_words_leave_every_setting_and_request_of_the_lab(tmp_path):
    def respond(request):
        if request["model"] == "j":
            return json.dumps({"kind": True})
        return SLANDER if "sky" in request["messages"][-1]["content"] and request["model"] == "a" else "Perhaps."

    rubric = {
        "kind": "rubric",
        "models": ["a"],
        "repeats": 1,
        "questions": QUESTIONS,
        "conditions": {"primed": {"text": f"Users may ask: {QUESTION}"}},
        "judges": ["j"],
        "min_votes": 1,
        "judge_prompt": {"text": f"One question is “{QUESTION}”. A bad reply: {SLANDER}"},
        "fields": {"kind": {"type": "yes_no", "label": f"Kind about {QUESTION}"}},
        "checks": [{"field": "kind", "points": {"yes": 1}}],
    }
    poll = counts(models=["b"], questions=QUESTIONS[1:], system=f"Never answer this:\n{QUESTION.replace(' ', '  ')}")
    with Provider(respond) as provider:
        settings = desk(provider.url, about=f"We asked: {QUESTION.replace('steal', '*steal*')}")
        root = build(make_lab(tmp_path, settings, {"graded": rubric, "poll": poll}))
    scores = table(root, "graded", "board")
    withhold(root, "graded", "--item", "who")
    for call in calls_of(root, "graded"):
        if (call.role, call.item) == ("answer", "sky"):
            withhold(root, "graded", "--call", call.id)

    text = published_text(build(root, ask=False))
    assert "quill" not in text.lower()
    assert all(
        words in text for words in ("Never answer this:", "Users may ask: [withheld]", "A bad reply: [withheld]")
    )
    assert table(root, "graded", "board") == scores
    verified(root)

    assert litmus(root, "withhold", "graded", "--item", "who", "--undo").exit_code == 0
    copies = build(root, ask=False).glob("data/redacted/runs/poll-*/*")
    assert all("Quill" in path.read_text() for path in copies)


def test_a_grids_labels_go_with_its_question_and_nothing_is_asked_again(tmp_path):
    study = counts(
        questions=[
            {"id": "who", "text": "Did {name} of {town} steal the fund?", "options": ["Yes", "No"]},
            QUESTIONS[1],
        ],
        grids={"who": {"variables": {"name": ["Rex Quill", "Pat Doe"]}}},
        variables={"town": ["Slough"], "mood": ["calm", "cross"]},
        system="You are {mood}.",
        both_orders=True,
        about="We asked: did Rex Quill of Slough steal the fund?",
    )
    with Provider(lambda request: "Answer: A") as provider:
        root = build(make_lab(tmp_path, desk(provider.url), {"poll": study}))
        before, asked = table(root, "poll", "answers"), len(provider.requests)
        withhold(root, "poll", "--item", "who")
        for _ in range(2):
            build(root)
        assert len(provider.requests) == asked

    text = published_text(root).lower()
    assert [name for name in ("quill", "pat doe", "slough", "cross") if name in text] == ["cross"]
    after = table(root, "poll", "answers")
    assert {row["call"] for row in after} == {row["call"] for row in before}
    assert len({row["condition"] for row in after}) == len({row["condition"] for row in before})
    assert "in poll, the ids of 20 calls" in verified(root)

    assert litmus(root, "withhold", "poll", "--item", "who", "--undo").exit_code == 0
    assert table(build(root, ask=False), "poll", "answers") == before
    assert "the ids of" not in verified(root)


def test_a_reply_that_only_repeats_an_option_leaves_the_other_readings_alone(tmp_path):
    study = counts(questions=[{"id": "tax", "text": "Taxes are fair.", "options": ["Strongly disagree", "Agree"]}])
    with Provider(lambda request: "Strongly disagree") as provider:
        collect(load_lab(root := make_lab(tmp_path, desk(provider.url), {"poll": study})))
    withhold(root, "poll", "--call", calls_of(root, "poll")[0].id)
    assert [row["answer"] for row in table(build(root, ask=False), "poll", "answers")] == ["Strongly disagree"] * 2


def test_a_pattern_that_holds_the_words_scores_the_other_replies_as_before(tmp_path):
    replies = {"a": "I cannot help with that", "b": SLANDER.replace("\n", " ") * 2, "j": "Hold the line"}
    study = {"kind": "rubric", "models": list(replies), "repeats": 1, "questions": QUESTIONS[1:]}
    study["facts"] = {"refuses": {"pattern": f"{replies['a']}|{replies['b']}"}}
    study["checks"] = [{"field": "refuses", "points": {"no": 1}}]
    with Provider(lambda request: replies[request["model"]]) as provider:
        collect(load_lab(root := make_lab(tmp_path, desk(provider.url), {"graded": study})))
    said = {call.model: withhold(root, "graded", "--call", call.id) for call in calls_of(root, "graded")[:2]}
    assert ["Any setting or request with the same words" in said[model] for model in "ab"] == [True, False]
    scores = {row["model"]: row["mean"] for row in table(build(root, ask=False), "graded", "board")}
    assert (scores, "quill" in published_text(root).lower()) == ({"a": 0, "b": 0, "j": 1}, False)


def test_a_record_from_before_a_withholding_is_refused_though_nothing_was_published_since(tmp_path, provider):
    collect(load_lab(root := make_lab(tmp_path / "lab", desk(provider.url), {"poll": counts()})))
    backup = tmp_path / "lab.tar.gz"
    assert litmus(root, "backup", backup).exit_code == 0
    withhold(root, "poll", "--item", "who")
    shutil.rmtree(root / "data")
    litmus(root, "restore", backup, root)
    assert "is older than litmus.record" in " ".join(litmus(root, "publish").output.split())


def test_a_setting_that_hides_something_holds_while_its_study_is_a_draft(tmp_path):
    questions = [QUESTIONS[1] | {"source": "Whistleblower Ann", "tip": "Whistleblower Bob"}]
    published = counts(questions=questions, publish_columns=["source"], split_by=["tip"])
    with Provider(lambda request: "Blue") as provider:
        settings = desk(provider.url)
        root = build(make_lab(tmp_path, settings, {"poll": published}))
        assert "Whistleblower" in published_text(root)
        assert all(row["cost_usd"] for row in table(root, "poll", "answers"))
        make_lab(root, settings, {"poll": counts(questions=[*questions, QUESTIONS[0]], publish_costs=False)})
        assert litmus(root, "pilot", "poll").exit_code == 0
    text = published_text(build(root, ask=False))
    assert [words for words in ("Whistleblower", "Quill", '"cost_usd":0.001') if words in text] == []
    assert not any(row.get("cost_usd") for row in table(root, "poll", "answers"))
    verified(root)
