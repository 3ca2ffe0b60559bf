from collections import Counter
from itertools import combinations, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.arena import KIND
from litmus_pipeline.kinds.arena.draw import fixtures_of
from tests.arena.world import NAMES, World, arena, member

TIERS = ["flagship", "flagship", "flagship", "standard", "lightweight"]


@st.composite
def arenas(draw):
    traits = draw(st.lists(st.tuples(st.sampled_from("uvwxyz"), st.sampled_from(TIERS)), min_size=6, max_size=11))
    roster = {f"m{n}": member(f"m{n}", maker, tier) for n, (maker, tier) in enumerate(traits)}
    return arena(
        roster,
        models=list(roster)[: draw(st.integers(2, len(roster)))],
        judges=list(roster),
        creators=draw(st.permutations(list(roster)))[:6],
        matches_per_day=draw(st.integers(1, 9)),
        discussion_share=0.5,
    )


def is_fair_panel(study, judges, a, b):
    members = [study.roster[judge] for judge in judges]
    tiers = {judge.tier for judge in members}
    return (
        len(members) == len({judge.maker for judge in members}) == 3
        and not {a, b} & set(judges)
        and "flagship" in tiers
        and "lightweight" not in tiers
    )


def is_playable(study):
    maker = {name: model.maker for name, model in study.roster.items()}
    pairs = [(a, b) for a, b in combinations(study.models, 2) if maker[a] != maker[b]]
    return bool(pairs) and all(
        any(is_fair_panel(study, judges, a, b) for judges in combinations(study.judges, 3))
        and any(maker[creator] not in (maker[a], maker[b]) for creator in study.creators)
        for a, b in pairs
    )


@settings(max_examples=150)
@given(arenas())
def test_a_roster_is_refused_exactly_when_some_pairing_cannot_be_played(study):
    if is_playable(study):
        KIND.check(study)
    else:
        with pytest.raises(BadSetting):
            KIND.check(study)


@given(arenas().filter(is_playable), st.integers(0, 2**32))
def test_no_draw_breaks_a_selection_rule(study, seed):
    world, matches, meetings, discussions = World(), Counter(), Counter(), 0
    maker = {name: model.maker for name, model in study.roster.items()}
    fixtures = [fixture for day in range(3) for fixture in fixtures_of(world.open(study, seed + day))]
    assert len({fixture.id for fixture in fixtures}) == 3 * study.matches_per_day
    for fixture in fixtures:
        a, b = fixture.a, fixture.b
        opponents = [name for name in study.models if maker[name] != maker[a]]
        assert matches[a] == min(matches[name] for name in study.models)
        assert b in opponents
        assert meetings[a, b] == min(meetings[a, name] for name in opponents)
        assert fixture.creator == next(name for name in study.creators if maker[name] not in (maker[a], maker[b]))
        assert is_fair_panel(study, fixture.shown_first, a, b)
        if fixture.type == "discussion":
            assert fixture.opener == (a, b)[discussions % 2]
            discussions += 1
        matches.update([a, b])
        meetings.update(permutations([a, b]))


@given(arenas().filter(is_playable), st.integers(0, 2**32), st.data())
def test_the_draw_depends_on_the_seed_and_not_on_the_order_of_names(study, seed, data):
    shuffled = {key: data.draw(st.permutations(getattr(study, key))) for key in ("models", "judges")}
    assert World().open(study, seed).draw == World().open(study.model_copy(update=shuffled), seed).draw


def test_ties_and_shown_orders_are_left_to_chance():
    firsts = [fixtures_of(World().open(arena(), seed))[0] for seed in range(200)]
    assert {(fixture.a, fixture.b) for fixture in firsts} == set(permutations(NAMES, 2))
    assert 250 < sum(first == fixture.a for fixture in firsts for first in fixture.shown_first.values()) < 350


@pytest.mark.parametrize(("per_day", "share", "by_day"), [(10, 0.3, [3, 3, 3, 3]), (1, 0.5, [0, 1, 0, 1])])
def test_the_number_of_discussions_is_not_left_to_chance(per_day, share, by_day):
    world, study = World(), arena(matches_per_day=per_day, discussion_share=share)
    days = [fixtures_of(world.open(study, seed)) for seed in range(4)]
    assert [sum(fixture.type == "discussion" for fixture in day) for day in days] == by_day


def test_own_tasks_are_spread_evenly_and_need_no_creator():
    questions = [{"id": name, "text": name, "retired": name == "old"} for name in ("one", "two", "old")]
    fixtures = fixtures_of(World().open(arena(questions=questions, matches_per_day=4)))
    assert Counter((fixture.question, fixture.creator) for fixture in fixtures) == {("one", None): 2, ("two", None): 2}


@pytest.mark.parametrize(
    ("changes", "keys", "reason"),
    [
        ({name: {"maker": "Acme"} for name in NAMES} | {"echo": {"maker": "acme"}}, {}, "needs two makers"),
        ({"echo": {"tier": "lightweight"}}, {}, r"alpha against bravo needs 3 judges.*charlie \(charlie-maker\)"),
        ({"echo": {"maker": "delta-maker"}}, {}, "needs 3 judges of different makers"),
        ({name: {"tier": "standard"} for name in NAMES[2:]}, {}, "alpha against bravo would have no flagship"),
        ({}, {"creators": ["alpha", "echo"]}, "alpha against echo would have no creator"),
        ({"bravo": {"maker": None}}, {}, "'bravo' has no maker"),
        ({"echo": {"api": "recorded"}}, {}, "needs 3 judges"),
    ],
)
def test_a_refusal_gives_the_reason(changes, keys, reason):
    roster = {name: member(name).model_copy(update=changes.get(name)) for name in NAMES}
    with pytest.raises(BadSetting, match=reason):
        KIND.check(arena(roster, **keys))


def test_a_model_does_not_judge_itself_under_another_name():
    roster = {name: member(name) for name in NAMES} | {"twin": member("alpha", route="cloud")}
    fixtures = fixtures_of(World().open(arena(roster, models=NAMES[:2], judges=list(roster), matches_per_day=30)))
    assert {judge for fixture in fixtures for judge in fixture.shown_first} == set(NAMES[2:])


def test_recorded_models_are_neither_held_to_the_rules_nor_drawn():
    study = arena({name: member(name, "acme", api="recorded") for name in NAMES[:2]})
    KIND.check(study)
    assert World().open(study).draw == []
