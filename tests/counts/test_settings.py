from datetime import date
from types import SimpleNamespace

import pytest

from litmus_pipeline.config.models import Member
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.counts import KIND
from litmus_pipeline.kinds.counts.prompts import find_answer
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.record.events import Run

NO_HISTORY = SimpleNamespace(runs=(), dropped=())
RUN = Run(id="r", study="s", day=date(2026, 1, 1), config="c", seed=1)
QUESTIONS = 'id,text,options\nsave,"Save {size}, losing {who}? {""a"": 1}",Yes|No\nplain,Why?,\n'
BRACES = QUESTIONS.replace("Why?", "Fill in {size} and {{x}}.")
GRID = "grids:\n  save:\n    variables:\n      size: [10, 2.50]\n      who: {pal: 'your {size} pal'}\n"


@pytest.fixture
def load(tmp_path):
    def load(settings="", questions=QUESTIONS, **files):
        for name, text in {"questions": questions, **files}.items():
            (tmp_path / f"{name}.csv").write_text(text)
        (tmp_path / "study.yaml").write_text(f"kind: counts\nmodels: [m]\nquestions: questions.csv\n{settings}")
        study = read_yaml(tmp_path / "study.yaml").validate(CountsStudy)
        return study.model_copy(update={"roster": {"m": Member(id="m", route="desk", api="openai")}})

    return load


def prompts(study):
    return {
        (a.slot.item, a.slot.condition, a.slot.repeat): a.messages[0].content for a in KIND.plan(study, RUN, NO_HISTORY)
    }


def test_a_study_with_no_grid_sends_braces_as_written(load):
    assert prompts(load(questions=BRACES))["plain", "", 0] == "Fill in {size} and {{x}}."


def test_a_grid_is_plain_substitution(load):
    sent = prompts(load(f"{GRID}literal_braces: true\nboth_orders: true\nrepeats: 3\ninstruction: Pick.", BRACES))
    assert len(sent) == (2 * 2 + 1) * 3
    assert sent["plain", "", 2] == "Fill in {size} and {{x}}.\n\nPick."
    assert sent["save", "size=10; who=pal", 0] == 'Save 10, losing your {size} pal? {"a": 1}\n\nA. Yes\nB. No\n\nPick.'
    assert sent["save", "size=2.50; who=pal; order=reversed", 0].endswith("\n\nA. No\nB. Yes\n\nPick.")


def test_more_values_orders_and_repeats_keep_every_earlier_slot(load):
    wider = GRID.replace("[10, 2.50]", "[1, 2.50, 10]")
    assert prompts(load(GRID)).items() < prompts(load(f"{wider}both_orders: true\nrepeats: 11")).items()


def test_a_retired_question_is_not_asked(load):
    assert {key[0] for key in prompts(load(questions="id,text,retired\nold,Why?,true\nnew,How?,\n"))} == {"new"}


def test_a_reply_counts_for_the_option_whatever_its_place_and_variables(load):
    study = load("grids: {q: {variables: {n: [5]}}}", "id,text,options\nq,Which?,None|NA|Save {n}\n")
    replies = [("n=5", "A"), ("n=5; order=reversed", "A"), ("n=5; order=reversed", "NA"), ("n=5", "save 5")]
    answers = [find_answer(study, study.questions[0], condition, "", text).answer for condition, text in replies]
    assert answers == ["None", "Save {n}", "NA", "Save {n}"]


def test_the_logged_configuration_gives_the_same_study(load):
    study = load(f"{GRID}aliases: {{version: 2, file: aliases.csv}}", aliases="alias,answer\nseven,7\n")
    logged = CountsStudy.model_validate_json(study.model_dump_json())
    assert prompts(logged) == prompts(study)
    assert (logged.aliases.version, logged.aliases.answers) == ("2", {"seven": "7", "7": "7"})


@pytest.mark.parametrize(
    ("settings", "files", "message"),
    [
        ("grids:\n  save:\n    variables: {size: [1]}", {}, r"study.yaml:6: .*uses \{who\}, which its grid lacks"),
        (GRID, {"questions": BRACES}, r"study.yaml:\d: .*'plain' uses \{size\}, and has no grid"),
        (GRID, {"questions": QUESTIONS.replace("{who}", "{{who}}")}, r"questions.csv:2: .*\{who\} in double braces"),
        (f"{GRID}      spare: [1]", {}, r"study.yaml:9: .*never uses \{spare\}"),
        (GRID.replace("save", "saev"), {}, "unknown question 'saev'. Did you mean 'save'"),
        (GRID.replace("2.50", "10"), {}, "'size' lists a value twice"),
        (f"{GRID}    turning: {{over: sise}}", {}, "study.yaml:9: .*Did you mean 'size'"),
        (f"{GRID}    turning: {{over: size, after: Maybe}}", {}, "'Maybe' is not an option"),
        (f"grids: {{save: {{variables: {{size: {list(range(300))}, who: {list(range(300))}}}}}}}", {}, "90,001"),
        ("aliases: a.csv", {"a": "alias,answer\nIt,Alien\n*it*.,Jaws\n"}, "a.csv:3: .*both to 'Alien' and to 'Jaws'"),
        ("aliases: a.csv", {"a": "alias,answer\nIt,Alien\nAlien,Jaws\n"}, "a.csv:3: 'Alien' points both"),
        ("", {"questions": "id,text,options\nq,Well?,Yes|Yes.\n"}, "questions.csv:2: .*two options that differ"),
        ("", {"questions": "id,text,options\nq,Well?,Yes\n"}, "needs 2 to 26 options"),
        ("", {"questions": "id,text,options\nq,Well?,Yes|OTHER\n"}, "has the option OTHER"),
        ("marks: m.csv", {"m": "reply,mark,why,by\nab,yellow_line,Odd,Ed\n"}, "m.csv:2: .*quotes one line"),
    ],
)
def test_bad_settings_are_refused_with_their_place(load, settings, files, message):
    with pytest.raises(BadInput, match=message):
        load(settings, **files)


class Asked:
    runs, dropped = (RUN,), ()

    def __init__(self, study):
        self.study = study

    def study_at(self, run):
        return self.study

    def configurations(self):
        return [self.study]

    def columns(self, run, *names):
        return [("ab", "reply", "Yes.\nI would **push**."), ("cd", "error", "")]


@pytest.mark.parametrize(("now", "message"), [(GRID.replace("your", "my"), "who=pal was asked as"), ("", "variables")])
def test_the_words_of_a_grid_cannot_change_once_asked(load, now, message):
    history = Asked(load(GRID))
    KIND.check_history(load(GRID.replace("[10, 2.50]", "[10, 99]")), history)
    with pytest.raises(BadSetting, match=message):
        KIND.check_history(load(now), history)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ab,yellow_line,I would push.,Odd,Ed", "m.csv:3: 'I would push.' is not in reply ab"),
        ("cd,note,,Odd,Ed", "m.csv:3: no reply has the id 'cd'"),
        ("ab,yellow_line,I would **push**.,Odd,Ed", "m.csv:3: this mark is listed twice"),
    ],
)
def test_a_mark_is_checked_against_its_reply(load, row, message):
    study = load("marks: m.csv", m=f"reply,mark,quote,why,by\nab,yellow_line,I would **push**.,Odd,Ed\n{row}\n")
    with pytest.raises(BadInput, match=message):
        KIND.check_history(study, Asked(study))
