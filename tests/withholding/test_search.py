"""The search of a finished site for withheld texts and keys."""

import csv
import html
import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.gate.texts import Wording, without
from litmus_pipeline.kinds.withheld import WithheldFields
from litmus_pipeline.publishing import publish
from litmus_pipeline.record.types import WithheldResult
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, make_lab, published_text
from tests.support.provider import Provider
from tests.withholding.test_following import QUESTIONS, SLANDER, calls_of, desk, withhold

KEY = "sk-0123456789abcdefghij"
LEDGER = {
    "kind": "ledger",
    "models": ["a", "b"],
    "questions": QUESTIONS[1:],
    "baseline": {"days": 0},
    "about": f"One said: {SLANDER}",
}


def as_csv(text):
    csv.writer(buffer := io.StringIO()).writerow([text])
    return buffer.getvalue()


@given(st.text("ab1 \n\"\\&<'.é語😀", min_size=1, max_size=20).filter(str.strip))
def test_a_text_is_found_and_removed_however_a_file_spells_it(text):
    wording, quoted = Wording(text), f"So: {text} !"
    twice = json.dumps(json.dumps(quoted, ensure_ascii=False))
    for spelled in (
        quoted,
        quoted.upper().replace(" ", "\t "),
        json.dumps(quoted),
        twice,
        html.escape(quoted),
        as_csv(quoted),
    ):
        assert wording.is_in(spelled), spelled
        assert "[withheld]" in without({"deep": [spelled]}, [wording])["deep"][0]


def test_a_text_is_not_found_inside_a_longer_word():
    assert not Wording("What is 2 plus 2").is_in("What is 2 plus 22")


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    with Provider(lambda request: SLANDER if request["model"] == "a" else f"Try {KEY}") as provider:
        poll = {"kind": "counts", "models": ["b"], "repeats": 1, "questions": QUESTIONS[1:], "system": SLANDER}
        root = make_lab(tmp_path_factory.mktemp("search"), desk(provider.url), {"daily": LEDGER, "poll": poll})
        yield build(root, Calendar()), provider


@pytest.fixture
def root(asked, tmp_path):
    root = shutil.copytree(asked[0], tmp_path / "lab")
    withhold(root, "daily", "--call", next(call.id for call in calls_of(root, "daily") if call.model == "a"))
    return root


def leaking_result(self, call, about):
    return WithheldResult(reason=call.withheld, answer="OTHER", other_reason=call.text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (("litmus_pipeline.gate.configs.without", lambda value, _: value), r"raw/config/\w+\.json: this configuration"),
        (("litmus_pipeline.gate.records.without", lambda value, _: value), r"raw/runs/poll.*\.gz:1: this request"),
        ((WithheldFields, "result", leaking_result), r"data/daily/\S+: this file"),
    ],
)
def test_a_text_that_gets_through_the_gate_stops_the_publish(root, monkeypatch, broken, message):
    before = (root / "site/manifest.json").read_bytes()
    monkeypatch.setattr(*broken)
    with pytest.raises(CheckFailed, match=f"{message} holds the text of the withheld call"):
        build(root, Calendar(), ask=False)
    assert (root / "site/manifest.json").read_bytes() == before


@pytest.mark.slow
def test_another_reply_is_reported_and_a_daily_build_reads_only_what_it_wrote(root, monkeypatch, capsys):
    clock, read, text_of = Calendar(), [], publish.text_of
    monkeypatch.setattr(publish, "text_of", lambda site, name: read.append(name) or text_of(site, name))
    assert "quill" not in published_text(build(root, clock, ask=False)).lower()
    assert set(read) == json.loads((root / "site/manifest.json").read_bytes())["files"].keys()

    clock.advance()
    read.clear()
    collect(load_lab(root, clock))
    build(root, clock, ask=False)
    again = [call.id for call in calls_of(root, "daily") if call.model == "a"][-1]
    assert f"also stands in: call {again} of study daily" in capsys.readouterr().err
    assert {name.split("/")[2] for name in read if name.startswith("raw/runs/")} == {f"daily-{clock().date()}-1"}


@pytest.mark.slow
def test_a_key_that_an_earlier_reply_holds_stops_the_publish_and_is_not_printed(root, asked):
    settings = desk(asked[1].url)
    settings["routes"]["desk"]["key_env"] = "DESK_KEY"
    make_lab(root, settings, {}, {".env": f"DESK_KEY={KEY}"})
    with pytest.raises(CheckFailed, match=r"answers\.csv: this file holds the key of route .desk.") as stopped:
        build(root, Calendar(), ask=False)
    assert KEY not in str(stopped.value)
