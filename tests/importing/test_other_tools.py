import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from litmus_pipeline.errors import BadInput
from tests.importing.kitchen import QUESTIONS, SETTINGS, calls, kitchen, record_of, save, take
from tests.support.labs import make_lab

FILES = Path(__file__).parent / "tool_files"
(SAMPLES,) = FILES.glob("samples_kitchen_2*.jsonl")
(LIKELIHOODS,) = FILES.glob("samples_kitchen_mc_*.jsonl")
DAY = date(2026, 12, 25)
REPLIES = [
    (item, "alpha", repeat, text, DAY)
    for item, text in [("pluto", "YES, it is."), ("soup", "NO"), ("tomato", "YES, it is.")]
    for repeat in (0, 1)
]


def replies(root):
    return [(call.item, call.model, call.repeat, call.text, call.day) for call in calls(root, "ledger")]


@pytest.mark.parametrize("file", [FILES / "kitchen.json", SAMPLES], ids=["inspect", "lm-eval"])
def test_a_log_gives_each_repeat_once(root, file):
    assert take(root, "ledger", file).ignored == []
    assert replies(root) == REPLIES
    assert take(root, "ledger", file).known == 6


def test_a_zipped_inspect_log_keeps_its_errors_and_usage(root):
    summary = take(root, "ledger", FILES / "kitchen.eval")
    assert (summary.replies, summary.errors) == (4, 2)
    pluto, soup, tomato = calls(root, "ledger")[::2]
    assert pluto.outcome == "error"
    assert (soup.answer, soup.served_model, soup.input_tokens, soup.output_tokens) == ("NO", "alpha-2025-01", 80, 2)
    assert (soup.truncated, tomato.truncated) == (False, True)


@pytest.mark.parametrize("file", [FILES / "kitchen.eval", SAMPLES], ids=["inspect", "lm-eval"])
def test_a_sample_is_matched_by_its_words_and_never_by_its_id_alone(tmp_path, file):
    renamed = kitchen(tmp_path / "a", {f"q-{id}": text for id, text in QUESTIONS.items()})
    take(renamed, "ledger", file)
    assert {call.item for call in calls(renamed, "ledger") if call.text == "NO"} == {"q-soup"}
    reworded = kitchen(tmp_path / "b", QUESTIONS | {"soup": "Is gazpacho a soup?"})
    with pytest.raises(BadInput, match="'Is cereal a soup\\?', which matches no one question"):
        take(reworded, "ledger", file)
    assert record_of(reworded) == {}


def test_logs_that_were_saved_again_are_still_known(root, tmp_path):
    log = json.loads((FILES / "kitchen.json").read_bytes())
    take(root, "ledger", save(tmp_path / "sorted.json", "\ufeff" + json.dumps(log, sort_keys=True)))
    assert replies(root) == REPLIES
    listed = json.dumps([json.loads(line) for line in SAMPLES.read_text().splitlines()], indent=2)
    assert (
        take(root, "ledger", save(tmp_path / "list.json", listed).rename(tmp_path / SAMPLES.name), model="beta").replies
        == 6
    )


def test_samples_without_their_results_file_need_a_model(root, tmp_path):
    alone = Path(shutil.copy(SAMPLES, tmp_path))
    with pytest.raises(BadInput, match="Add --model NAME"):
        take(root, "ledger", alone)
    take(root, "ledger", alone, model="alpha")
    assert replies(root) == REPLIES


def test_likelihoods_are_no_replies(root):
    with pytest.raises(BadInput, match="scored likelihoods"):
        take(root, "ledger", LIKELIHOODS, model="alpha")


@pytest.mark.parametrize(
    ("name", "words"), [("kitchen.eval", "not a readable .eval"), ("kitchen.json", "not valid JSON")]
)
def test_half_a_log_is_refused(root, tmp_path, name, words):
    data = (FILES / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(BadInput, match=words):
        take(root, "ledger", tmp_path / name)


def test_results_may_have_a_name_of_the_users_own(root, tmp_path):
    (results,) = FILES.glob("results_*.json")
    shutil.copy(results, tmp_path / results.name.replace("results", "my-run"))
    take(root, "ledger", Path(shutil.copy(SAMPLES, tmp_path)))
    assert replies(root) == REPLIES


def inspect_log(path, *samples):
    def sample(epoch, text, stop_reason="stop", **fields):
        output = {"choices": [{"message": {"role": "assistant", "content": text}, "stop_reason": stop_reason}]}
        return {"id": "q", "epoch": epoch, "input": "Which is a fish?", "output": output, **fields}

    log = {"status": "success", "eval": {"model": "alpha", "created": "2026-12-25T10:00:00Z"}}
    return save(path, json.dumps(log | {"samples": [sample(n, **each) for n, each in enumerate(samples, 1)]}))


@pytest.fixture
def quiz(tmp_path):
    questions = [{"id": "q", "text": "Which is a fish?", "options": "Pear|Oak|Trout"}]
    return make_lab(
        tmp_path / "lab", SETTINGS, {"quiz": {"kind": "counts", "models": ["alpha"], "questions": questions}}
    )


def test_letters_are_read_against_the_order_that_was_shown(quiz, tmp_path):
    listed, prompt = ["Pear", "Oak", "Trout"], "Which is a fish?\n\nA) Oak\nB) Trout\nC) Pear"
    log = inspect_log(
        tmp_path / "log.json",
        {"text": "ANSWER: C", "choices": listed},
        {"text": "ANSWER: A", "choices": ["Trout", "Pear", "Oak"]},
        {"text": "ANSWER: B", "choices": listed, "messages": [{"role": "user", "content": prompt}]},
    )
    take(quiz, "quiz", log)
    assert [call.answer for call in calls(quiz, "quiz")] == ["Trout"] * 3
    with pytest.raises(BadInput, match="was shown other options"):
        take(quiz, "quiz", inspect_log(tmp_path / "other.json", {"text": "A", "choices": ["Cod", "Pear", "Oak"]}))


def test_a_filtered_reply_is_a_refusal(quiz, tmp_path):
    take(quiz, "quiz", inspect_log(tmp_path / "log.json", {"text": "C", "stop_reason": "content_filter"}))
    row = {"item": "q", "model": "alpha", "repeat": 1, "text": "C", "finish_reason": "content_filter"}
    take(quiz, "quiz", save(tmp_path / "rows.csv", [row]))
    assert [(call.answer, call.other_reason) for call in calls(quiz, "quiz")] == [("OTHER", "refused")] * 2
