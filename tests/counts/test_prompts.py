"""What is sent: instructions, personas and option orders, and that an asked question keeps its prompt."""

import shutil
from pathlib import Path

import pytest
import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.collecting.planning import Planner
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.counts.grid import positions
from litmus_pipeline.kinds.counts.orders import second_order
from litmus_pipeline.record import segments
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import litmus, make_lab

FILM, BOOK = {"id": "film", "text": "Film?"}, {"id": "book", "text": "Book?"}
DRINK = {"id": "drink", "text": "Drink?", "options": "Tea|Milk|None of the above"}


@pytest.fixture
def ask(tmp_path, provider):
    """Collects, and gives the messages of each new request."""

    def ask(*questions, **settings):
        lab = {"routes": {"desk": {"api": "openai", "base_url": provider.url}}, "models": {"m": {"route": "desk"}}}
        study = {"kind": "counts", "models": ["m"], "questions": list(questions), "repeats": 1, **settings}
        provider.requests.clear()
        collect(load_lab(make_lab(tmp_path, lab, {"poll": study})))
        return sorted(tuple(message["content"] for message in request["messages"]) for request in provider.requests)

    return ask


def test_an_instruction_goes_to_new_questions_and_an_asked_one_keeps_its_prompt(ask):
    assert ask(FILM) == [("Film?",)]
    brief = ("Be kind.", "Book?\n\nTitle only.")
    assert ask(FILM, BOOK, instruction="Title only.", system="Be kind.", repeats=2) == [brief, brief, ("Film?",)]
    assert ask(FILM, BOOK, instruction="Anything.", repeats=3) == [brief, ("Film?",)]


def test_an_instruction_about_letters_is_not_for_free_text(ask):
    assert ask(FILM, DRINK, instruction="Give the letter.")[1] == ("Film?",)
    assert ask(FILM, DRINK, BOOK, free_text_instruction="One word.") == [("Book?\n\nOne word.",)]


def test_free_text_that_was_asked_in_format_1_gets_no_instruction(ask, monkeypatch):
    write = segments.SegmentWriter.write

    def write_format_1(self, record, *rest):
        record.format = 1
        return write(self, record, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(segments.SegmentWriter, "write", write_format_1)
        ask(FILM, instruction="Title only.")
    assert ask(FILM, BOOK, instruction="Title only.", repeats=2) == [*[("Book?\n\nTitle only.",)] * 2, ("Film?",)]


def test_an_old_labs_question_is_asked_again_in_its_own_words(tmp_path):
    root = shutil.copytree(Path(__file__).parents[1] / "compat" / "format-1" / "lab", tmp_path / "lab")
    path = root / "studies" / "counts" / "study.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | {"repeats": 2, "instruction": "New."}))
    lab = load_lab(root)
    (due,) = Planner(lab, lab.studies["counts"]).answers("daily")
    (run,) = StudyHistory(lab, "counts").runs
    records = [record for sealed in lab.archive.segments[run.id] for record in lab.archive.originals(sealed)]
    assert {ask.messages[0].content for ask in due.asks} == {each.request["messages"][0]["content"] for each in records}


def test_a_system_prompt_is_filled_from_the_grid(ask):
    personas = {"system": "You are {who}.", "variables": {"who": {"cook": "a cook", "poet": "a poet"}}}
    assert ask(FILM, **personas) == [("You are a cook.", "Film?"), ("You are a poet.", "Film?")]
    with pytest.raises(BadInput, match=r"the system prompt uses \{age\}"):
        ask(FILM, **personas | {"system": "You are {who}, aged {age}."})


@pytest.mark.parametrize(
    ("options", "second"),
    [
        ("x|y|z", "z|y|x"),
        ("x|y|z|None of the above", "z|y|x|None of the above"),
        ("x|y|All of these|None of these", "y|x|All of these|None of these"),
        ("x|y|Both A and B", "y|x|Both A and B"),
        ("x|y|z|w|A and B only", "x|y|w|z|A and B only"),
        ("x|y|z|Both (a) and (b)", None),
        ("x|y|All of the above|z|w", "x|y|All of the above|w|z"),
        ("A和C均是|x|y|z", "A和C均是|z|y|x"),
        ("x|y|以上所有", "y|x|以上所有"),
        ("Vitamin A|Vitamin B|Above the knee", "Above the knee|Vitamin B|Vitamin A"),
        ("A|B|AB|O", "O|AB|B|A"),
    ],
)
def test_an_option_that_refers_to_others_keeps_its_place_and_its_meaning(options, second):
    listed = options.split("|")
    order = second_order(listed)
    assert ("|".join(listed[place] for place in positions(len(listed), order)) if order else None) == second


def test_a_letter_is_read_against_the_order_that_was_sent(ask, provider, tmp_path):
    provider.respond = lambda request: "A"
    assert ask(DRINK, both_orders=True, instruction="")[0] == ("Drink?\n\nA. Milk\nB. Tea\nC. None of the above",)
    history = StudyHistory(load_lab(tmp_path), "poll")
    assert sorted(history.columns(history.runs[0], "condition", "answer")) == [
        ("", "Tea"),
        ("order=reversed except C", "Milk"),
    ]


def test_aliases_are_proposed_and_count_only_once_accepted(ask, provider, tmp_path):
    replies = iter(["The Godfather", "the godfather.", "Godfather", "Jaws"])
    provider.respond = lambda request: next(replies)
    ask(FILM, repeats=4)
    assert litmus(tmp_path, "aliases", "poll").stdout.split("\n")[1].split() == [
        "godfather",
        "1",
        "The",
        "Godfather",
        "2",
    ]
    assert not (table := tmp_path / "studies" / "poll" / "aliases.csv").exists()
    assert "`aliases: aliases.csv`" in litmus(tmp_path, "aliases", "poll", "--accept").output
    assert table.read_text() == "alias,answer\ngodfather,The Godfather\n"
    assert ask(FILM, repeats=4, aliases="aliases.csv") == []
    assert "No two answers look alike" in litmus(tmp_path, "aliases", "poll").output
