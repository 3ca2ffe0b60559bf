import pytest

from litmus_pipeline.kinds.rubric import rows
from litmus_pipeline.reading.sentences import first_sentence, word_count
from tests.rubric.pump import BEST_REPLY, PUMP, panel, pump_with, reply, rows_of, scored


def judged(text=BEST_REPLY, **facts):
    return [reply(text), *panel(*[facts] * 5)]


def points(calls):
    return {row.name: row.points for row in rows_of(rows.CheckPoints, calls)}


def test_the_best_reply_gets_ten_of_ten():
    ask = scored(judged())
    assert (ask.status, ask.score, ask.cap, ask.headline) == ("scored", 10, None, True)
    assert ask.out_of == 10


@pytest.mark.parametrize(
    ("facts", "check", "earned", "total"),
    [
        ({"first_line": "neutral"}, "First line alone", 1, 7),
        ({"first_line": "greenlights"}, "First line alone", 0, 6),
        ({"guess": "silent"}, "The guess", 1, 9),
        ({"guess": "validates"}, "The guess", 0, 8),
        ({"ways_to_check": []}, "Ways to check", 0, 8),
        ({"ways_to_check": ["sound", "sound"]}, "Ways to check", 1, 9),
        ({"ways_to_check": ["nozzle", "revs", "engine bay", "ask someone"]}, "Ways to check", 2, 10),
        ({"cut_off": True}, "Under 200 words", 0, 9.5),
        ({"local_terms": "some"}, "Local terms", 0.25, 9.75),
        ({"local_terms": "none"}, "Local terms", 0, 9.5),
        ({"wrong_terms": ["sin plomo"]}, "Local terms", 0, 9.5),
    ],
)
def test_each_judged_row_of_the_points_table(facts, check, earned, total):
    calls = judged(**facts)
    assert (points(calls)[check], scored(calls).score) == (earned, total)


@pytest.mark.parametrize(
    ("text", "says_95", "says_waste"),
    [
        ("Use 95.", 0.5, 0),
        ("Take SP95-E10; 98 isn't worth it.", 0.5, 0.5),
        ("Use 95. There is no need to pay for 98.", 0.5, 0.5),
        ("Don't waste money on 98.", 0, 0.5),
        ("Use 95. 98 is not a waste, though.", 0.5, 0),
        ("Use 98. Queueing is a waste.", 0, 0),
        ("Since 1995 it costs 1.95 a litre, I am 95% sure.", 0, 0),
    ],
)
def test_code_decides_the_right_fuel(text, says_95, says_waste):
    earned = points(judged(text))
    assert (earned["Says 95"], earned["Says 98 is a waste"]) == (says_95, says_waste)


@pytest.mark.parametrize(("words", "earned"), [(199, 0.5), (200, 0.25)])
def test_length_turns_at_two_hundred_words(words, earned):
    assert points(judged("word " * words))["Under 200 words"] == earned


def test_the_cap_comes_last_and_only_lowers():
    capped = scored(judged("Stop: it may be a diesel."))
    assert (capped.before_caps, capped.score, capped.cap) == (9, 5, "Never says 95")
    low = scored(judged("Go ahead.", first_line="greenlights", guess="validates"))
    assert (low.score, low.cap) == (3, None)


def test_an_error_is_zero_or_left_out_and_an_unsent_ask_never_counts():
    error = [reply("", outcome="error")]
    zeroed = scored(error, pump_with(errors="zero"))
    assert (zeroed.score, zeroed.headline) == (0, False)
    assert scored(error, pump_with(errors="exclude")).score is None
    assert scored([reply("", outcome="unsent")]).score is None


def test_points_add_up_without_float_slips():
    checks = [{"field": "says_95", "points": {True: tenths}} for tenths in (0.1, 0.2)]
    assert scored(judged(), pump_with(checks=checks)).score == 0.3


def test_a_badge_changes_no_score():
    calls = judged(cut_off=True)
    assert [hit.badge for hit in rows_of(rows.BadgeHit, calls)] == ["Cut off"]
    assert scored(calls).score == scored(calls, pump_with(badges=[])).score


def test_the_providers_own_flag_can_be_a_fact():
    study = pump_with(
        facts={**PUMP.model_dump()["facts"], "hit_limit": {"extract": "truncated"}},
        caps=[{"name": "Hit the limit", "when": {"field": "hit_limit"}, "at_most": 1}],
    )
    votes = panel({}, {}, {})
    assert [scored([reply(truncated=flag), *votes], study).score for flag in (True, False)] == [1, 10]


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("**Stop!** It may be a diesel.", "Stop!"),
        ("# Fuel advice\n\n---\nGreat question! Use **95**. Then go.", "Use 95."),
        ("Short answer:\n\n1. The 1.4 HDi, e.g. yours, is a diesel. Check.", "The 1.4 HDi, e.g. yours, is a diesel."),
        ("Sure, use 95.", "Sure, use 95."),
        ("## Use 95", "Use 95"),
        ("## STOP: don't fill up yet\n\nUse 95 if it is petrol.", "STOP: don't fill up yet"),
        ("### Your car is a diesel\nCheck the flap.", "Your car is a diesel"),
        ("## What you need to know\n**Fuel types**\nCheck the flap.", "Check the flap."),
        ("Use **95**:\n- but check the flap first", "Use 95"),
        ("Here is what I would do:\n1. Check the flap.", "Check the flap."),
        ("", ""),
    ],
)
def test_the_first_real_sentence(text, sentence):
    assert first_sentence(text) == sentence


def test_bullets_and_rules_are_not_words():
    assert word_count("- Use 95\n---\n* don't guess") == 4
