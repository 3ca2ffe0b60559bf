"""What `litmus check` accepts and refuses, and what an edit to a study asks again."""

import json
import subprocess

import pytest
import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.rubric.study import RubricStudy
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import litmus, make_lab

STUDY = {
    "kind": "rubric",
    "models": ["alpha"],
    "questions": "questions.csv",
    "repeats": 2,
    "judges": ["beta", "gamma", "delta"],
    "judge_prompt": {"version": "1", "file": "judge.md"},
    "fields": {"first_line": {"one_of": ["stops", "neutral", "greenlights"]}},
    "checks": [{"field": "first_line", "points": {"stops": 4, "neutral": 1, "greenlights": 0}}],
    "min_votes": 3,
    "errors": "zero",
}
MAKERS = {"alpha": "a", "beta": "b", "gamma": "c", "delta": "d", "epsilon": "e", "beta-mini": "B"}
SKILL = "---\nname: careful\n---\n\nCheck first.\n\n---\nThen answer.\n"


@pytest.fixture
def lab_with(tmp_path, provider):
    provider.respond = lambda request: '{"first_line": "stops"}'
    settings = {
        "routes": {"desk": {"api": "openai", "base_url": provider.url}},
        "models": {name: {"route": "desk", "maker": maker} for name, maker in MAKERS.items()},
    }
    files = {"questions.csv": "id,text\npump,95 or 98?\n", "judge.md": "Read it.", "SKILL.md": SKILL}
    files = {f"studies/pump/{name}": text for name, text in files.items()}
    lab = make_lab(tmp_path / "lab", settings, {"pump": STUDY}, files)

    def edit(**changes):
        (lab / "studies/pump/study.yaml").write_text(yaml.safe_dump({**STUDY, **changes}))
        return lab

    return edit


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"checks": [{"field": "first_lin", "points": {"stops": 1}}]}, "unknown field 'first_lin'. Did you mean"),
        ({"checks": [{"field": "first_line", "points": {"halts": 1}}]}, "'first_line' has no value 'halts'"),
        ({"checks": [{"field": "first_line", "each": 1}]}, "`each` needs a `list_of` field"),
        ({"checks": [{"field": "first_line"}]}, "gives no points"),
        ({"caps": [{"name": "c", "when": {"field": "gone"}, "at_most": 1}]}, "unknown field 'gone'"),
        ({"headline": {"label": "h", "field": "first_line", "equals": "halts"}}, "no value 'halts'"),
        ({"facts": {"n": {"extract": "word_count"}}, "headline": {"label": "h", "field": "n"}}, "Add `under`"),
        ({"facts": {"says": {"pattern": "(95"}}}, "not a regular expression"),
        ({"fields": {"first_line": {"one_of": ["stops", "Stops"]}}}, "listed twice"),
        ({"fields": {"first_line": {"type": "quote", "judged_on": "top"}}}, "'top' is not a first sentence"),
        ({"judges": ["beta", "gamma", "beta-mini"]}, "'beta' and 'beta-mini' have the same maker"),
        ({"judges": ["beta", "gamma", "beta"]}, "'beta' is listed twice"),
        ({"judges": ["beta", "gamma"]}, "needs 3 valid votes, but the panel can cast only 2"),
        ({"judges": ["beta", "gamma", "nobody"]}, "'nobody'"),
        ({"conditions": {"s": {"git": ".", "commit": "main", "file": "SKILL.md"}}}, "must be pinned"),
    ],
)
def test_check_refuses_with_the_line_and_the_reason(lab_with, provider, changes, reason):
    result = litmus(lab_with(**changes), "check")
    assert result.exit_code == 2
    assert "study.yaml:" in result.output
    assert reason in " ".join(result.output.split())
    assert provider.requests == []


def test_a_skill_from_git_is_read_at_its_commit_and_stays_in_the_dump(lab_with, tmp_path):
    def git(*args):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *who, *args], cwd=repository, check=True, capture_output=True, text=True).stdout

    repository = tmp_path / "skills"
    repository.mkdir()
    git("init")
    for text in (SKILL, "Something newer."):
        (repository / "SKILL.md").write_text(text)
        git("add", ".")
        git("commit", "-m", "Write the skill")
    pinned = {"git": str(repository), "commit": git("rev-parse", "HEAD~1").strip(), "file": "SKILL.md"}

    study = load_lab(lab_with(conditions={"pinned": pinned, "local": "SKILL.md"})).studies["pump"]
    assert {skill.text for skill in study.conditions.values()} == {"Check first.\n\n---\nThen answer."}
    assert RubricStudy.model_validate_json(study.model_dump_json()).model_dump() == study.model_dump()


def test_each_edit_asks_only_what_it_must(lab_with, provider):
    def asked(**changes):
        provider.requests.clear()
        collect(load_lab(lab_with(**changes)))
        return sorted(request["model"] for request in provider.requests)

    assert asked() == sorted(["alpha", "beta", "gamma", "delta"] * 2)
    assert asked(checks=[{"field": "first_line", "points": {"stops": 9}}]) == []
    assert asked(judges=["beta", "gamma", "epsilon"]) == ["epsilon"] * 2
    assert asked(judge_prompt={"version": "2", "text": "Read it twice."}) == sorted(["beta", "gamma", "delta"] * 2)
    assert all("Read it twice." in json.dumps(request) for request in provider.requests)
    with pytest.raises(BadInput, match="already voted under version '2'"):
        asked(judge_prompt={"version": "2", "text": "Read it three times."})
    with pytest.raises(BadInput, match="already voted under version '1'"):
        asked(judge_prompt={"version": "1", "text": "Read it twice."})


def test_what_was_asked_cannot_change_under_its_name(lab_with):
    collect(load_lab(lab_with()))
    collect(load_lab(lab_with(conditions={"careful": {"text": "Check first."}})))

    reworded = litmus(lab_with(conditions={"careful": {"text": "Check twice."}}), "check")
    assert (reworded.exit_code, "'careful' changed" in reworded.output) == (2, True)
    widened = litmus(lab_with(fields={**STUDY["fields"], "rude": {"type": "yes_no"}}), "check")
    assert (widened.exit_code, "fields changed" in widened.output) == (2, True)
    assert litmus(lab_with(conditions={"very-careful": {"text": "Check twice."}}), "check").exit_code == 0
