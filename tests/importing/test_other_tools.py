import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from litmus_pipeline.errors import BadInput
from tests.importing.kitchen import QUESTIONS, calls, kitchen, record_of, save, take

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
