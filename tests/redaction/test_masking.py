"""Keys and local paths, the two things that are masked even in a prompt or a reply."""

import json
from pathlib import Path

import pytest

from litmus_pipeline.gate.copies import redact
from litmus_pipeline.record.types import Attempt
from litmus_pipeline.redaction import mask_keys, mask_text, private_words
from tests.routes.asking import reading_of, record_of
from tests.support.provider import completion

KEY = "sk-a/b-0123456789abcdef"


def replying(text, **fields):
    return record_of("openai", Attempt(status=200, body=json.dumps(completion(text))), **fields)


def test_a_key_is_masked_everywhere_and_the_masking_noted():
    record = replying(f"It is {KEY}.", request={"messages": [{"content": KEY}]}, cause=KEY)
    record.attempts[0].headers["x-echo"] = f"Bearer {KEY}"
    masked = mask_keys(record, [KEY])
    assert KEY not in repr(masked)
    assert reading_of(masked).text == "It is [key]."
    assert redact(masked, costs=True).masked == ["key in attempts", "key in cause", "key in request"]


@pytest.mark.parametrize("spelling", [KEY.replace("/", "\\/"), KEY.replace("-", "\\u002D")])
def test_a_key_is_masked_however_json_spells_it(spelling):
    body = json.dumps(completion("HERE")).replace("HERE", spelling)
    assert reading_of(mask_keys(record_of("openai", Attempt(status=200, body=body)), [KEY])).text == "[key]"


def test_a_key_that_begins_another_leaves_no_tail():
    assert mask_text(f"{KEY}-more", [KEY, f"{KEY}-more"], []) == "[key]"


def test_a_dummy_key_that_is_a_word_never_changes_a_reply():
    record = replying("The key: EMPTY means none.")
    assert mask_keys(record, ["EMPTY"]) == record
    refused = record_of("openai", Attempt(status=401, body='{"error": "Incorrect key: EMPTY"}'))
    assert "EMPTY" not in mask_keys(refused, ["EMPTY"]).attempts[0].body


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("See /home/ann/lab/a.csv.", "See [path]/a.csv."),
        ("In /home/ann, as ann@desk.", "In [path], as [path]."),
        ("memory/-home-ann-lab/notes", "memory/[path]/notes"),
        ("/root/.ssh is under /root.", "[path]/.ssh is under /root."),
        ("/home/anna is not ann's desk.", "/home/anna is not ann's desk."),
    ],
)
def test_this_machines_paths_are_masked_in_the_copy_and_noted(text, shown):
    request = {"messages": [{"role": "user", "content": text}]}
    record = replying(text, request=request, private=["/home/ann", "/home/ann/lab", "/root", "ann@desk"])
    copy = redact(record, costs=True)
    assert reading_of(copy).text == copy.request["messages"][0]["content"] == shown
    noted = ["path in body.choices[].message.content", "path in request.messages[].content"]
    assert (copy.masked, copy.private) == (noted if text != shown else [], [])


def test_the_lab_and_the_home_folder_are_private(tmp_path):
    assert {str(tmp_path), str(Path.home())} < set(private_words(tmp_path))
