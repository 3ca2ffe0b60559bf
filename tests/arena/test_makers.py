"""Judges of the contestants' own makers: avoided where they can be, and measured where they sit."""

import pytest

from litmus_pipeline.kinds.arena.draw import fixtures_of
from litmus_pipeline.kinds.arena.leanings import MakerLeaning
from tests.arena.world import World, arena, ballot, member, plain

QUESTIONS = [{"id": f"q{number}", "text": f"{number}?"} for number in range(20)]


def duel(*others, **settings):
    roster = {"alpha": member("alpha", "A"), "bravo": member("bravo", "B"), "kin": member("kin", "A")}
    roster |= {name: member(name) for name in others}
    return arena(roster, models=["alpha", "bravo"], judges=["kin", *others], questions=QUESTIONS, **settings)


@pytest.mark.parametrize(("others", "sits"), [(("x", "y", "z"), False), (("x", "y"), True)])
def test_a_judge_of_a_contestants_maker_sits_only_where_the_panel_needs_it(others, sits):
    fixtures = fixtures_of(World().open(duel(*others, matches_per_day=30)))
    assert {"kin" in fixture.shown_first for fixture in fixtures} == {sits}


@pytest.mark.parametrize(("others_choose", "lead"), [("bravo", 1), ("alpha", 0)])
def test_a_leaning_is_what_a_judge_gives_its_maker_beyond_the_other_judges(others_choose, lead):
    study, world = duel("x", "y", matches_per_day=20, discussion_share=0), World()

    def respond(ask):
        if ask.slot.role != "judge":
            return plain(ask)
        fixture = next(each for each in fixtures_of(world.runs[-1]) if each.id == ask.slot.item)
        chosen = "alpha" if ask.slot.model == "kin" else others_choose
        return ballot("first" if fixture.shown_first[ask.slot.model] == chosen else "second")

    world.play(study, respond)
    [leaning] = world.facts(study, MakerLeaning)
    assert (leaning.judge, leaning.chose_own_maker, leaning.own_maker_ballots) == ("kin", 20, 20)
    assert (leaning.own_maker_lead, leaning.own_maker_lead_low > 0) == (lead, bool(lead))
