"""The code that runs is the code that the model wrote."""

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.kinds.code import kind
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import make_lab


@pytest.fixture
def verdicts(tmp_path, provider, best):
    def verdicts(solution, expected):
        provider.respond = lambda request: f"```python\n{solution}\n```"
        settings = {"routes": {"desk": {"api": "openai", "base_url": provider.url}}, "models": {"m": {"route": "desk"}}}
        task = {"id": "t", "text": "Write f.", "entry_point": "f", "tests": f"assert f() == {expected}"}
        collect(load_lab(make_lab(tmp_path, settings, {"s": {"kind": "code", "models": ["m"], "tasks": [task]}})))
        lab = load_lab(tmp_path)
        history = StudyHistory(lab, "s")
        calls = history.calls(history.runs[0])
        return [row.verdict for row in kind.verdicts(lab.studies["s"], calls)], len(calls)

    return verdicts


def test_a_local_path_is_masked_only_in_what_is_published(verdicts, tmp_path):
    solution = f"def f():\n    return len('{tmp_path}/x')"
    assert verdicts(solution, len(f"{tmp_path}/x")) == verdicts(solution, len(f"{tmp_path}/x")) == (["pass"], 2)


def test_a_reasoning_tag_in_a_comment_cuts_nothing(verdicts):
    assert verdicts("def f():\n    # ends at </think>\n    return 1", 1) == (["pass"], 2)


def test_a_reply_runs_again_once_new_rules_choose_other_code_from_it(verdicts, monkeypatch, provider):
    with monkeypatch.context() as earlier:
        earlier.setattr(kind, "extract", lambda reply, name: "def f(): return one")
        assert verdicts("def f(): return 1", 1) == (["fail"], 2)
    assert verdicts("", 1) == verdicts("", 1) == (["pass"], 3)
    assert len(provider.requests) == 1
