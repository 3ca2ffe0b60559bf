"""No study is refused after its answers are paid for, and one study's trouble stops no other."""

from collections import Counter

import pytest

from litmus_pipeline.collecting import collector, planning
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import BadInput
from litmus_pipeline.studies.loading import load_lab
from tests.pilot.world import PRICE, RUBRIC, is_vote, playing, questions
from tests.support.labs import Calendar, litmus, make_lab

LEDGER = {"kind": "ledger", "models": ["daily"], "baseline": {"days": 0}, "questions": questions(2)}
JUDGED = RUBRIC | {"models": ["alpha"], "repeats": 4, "judges": ["j0", "j1", "j2"], "questions": questions(1)}


@pytest.fixture
def write_lab(tmp_path, provider, monkeypatch):
    """A run may hold 10 asks. The rubric's 4 answers would bring 12 votes."""
    for module in (planning, collector):
        monkeypatch.setattr(module, "MAX_ASKS_PER_RUN", 10, raising=False)
    provider.respond = playing()
    desk = {"api": "openai", "base_url": provider.url}
    routes = {"desk": desk, "locked": desk | {"key_env": "NO_SUCH_KEY"}, "slow": desk | {"batch": True}}
    models = {name: {"route": "desk", "maker": name, "price": PRICE} for name in ("daily", "alpha", "j0", "j1", "j2")}
    models |= {"keyless": {"route": "locked", "price": PRICE}, "unbounded": {"route": "slow"}}
    return lambda studies, **settings: make_lab(tmp_path, {"routes": routes, "models": models, **settings}, studies)


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        (JUDGED, "more than 10 asks"),
        (LEDGER | {"questions": questions(11)}, "more than 10 asks"),
        (JUDGED | {"judges": ["keyless"]}, "NO_SUCH_KEY is not set"),
        (LEDGER | {"models": ["keyless"]}, "NO_SUCH_KEY is not set"),
        (JUDGED | {"judges": ["unbounded"]}, "nothing bounds their cost"),
    ],
    ids=["too many votes", "too many questions", "a judge's key", "a ledger's key", "a judge's batches"],
)
def test_a_study_at_fault_costs_nothing_and_the_others_go_on_every_day(write_lab, provider, trouble, words):
    other = {"kind": "counts", "models": ["j2"], "repeats": 1, "questions": questions(1)}
    root, clock = write_lab({"daily": LEDGER, "other": other, "trouble": trouble}, max_usd_per_day=5), Calendar()
    for _ in range(2):
        (message,) = collect(load_lab(root, clock)).stops
        assert message.startswith("Study trouble was left out.")
        assert words in message
        clock.advance()
    assert Counter(request["model"] for request in provider.requests) == {"daily": 4, "j2": 1}
    with pytest.raises(BadInput, match=words):
        collect(load_lab(root, clock), ["trouble"])


def test_replies_that_are_paid_for_are_judged_past_the_limit(write_lab, provider):
    collect(load_lab(write_lab({"judged": JUDGED | {"judges": ["j0"]}})))
    provider.requests.clear()
    report = collect(load_lab(write_lab({"judged": JUDGED | {"judge_prompt": {"version": "2", "text": "Again."}}})))
    assert (report.replies, report.stops) == (12, [])
    assert [is_vote(request) for request in provider.requests] == [True] * 12


@pytest.mark.slow
def test_the_command_publishes_the_others_and_exits_with_2(write_lab):
    result = litmus(root := write_lab({"daily": LEDGER, "trouble": JUDGED}), "run")
    assert (result.exit_code, "Study trouble was left out" in result.output) == (2, True)
    assert [path.name for path in (root / "site" / "data").glob("[dt]*/")] == ["daily"]
