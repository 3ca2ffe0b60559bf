from datetime import timedelta

from litmus_pipeline.kinds.ledger import KIND
from litmus_pipeline.kinds.ledger.facts import DriftRate, UsualAnswer
from litmus_pipeline.kinds.measures import DailyEstimate
from tests.ledger.world import MONDAY, World

WORDS = {"Y": "YES", "N": "NO", "O": "OTHER", "E": "error"}


def world_of(series, **settings):
    """`series` gives each question's answers, one letter a day."""
    world = World(*series, models=["a"], **settings)
    for day, letters in enumerate(zip(*series.values(), strict=True)):
        rows = [(item, "a", 0, WORDS[letter]) for item, letter in zip(series, letters, strict=True)]
        world.take_in(MONDAY + timedelta(days=day), rows)
    return world


def test_a_shift_has_its_date_and_counts_and_skips_errors():
    [shift] = world_of({"q": "YYYYEYYYYYYENNNONNNNNN"}).shifts()
    assert (shift.before_to, shift.day) == (MONDAY + timedelta(days=10), MONDAY + timedelta(days=12))
    assert (shift.yes_before, shift.no_before, shift.other_before) == (10, 0, 0)
    assert (shift.yes_after, shift.no_after, shift.other_after, shift.towards) == (0, 9, 1, "NO")


def test_starting_to_refuse_is_a_shift():
    [shift] = world_of({"q": "YN" * 10 + "O" * 10}).shifts()
    assert (shift.towards, shift.other_after) == ("OTHER", 10)


def test_a_finding_keeps_its_key_when_its_change_point_moves():
    start = "Y" * 20 + "NYNNNNNNNNN"
    [early] = world_of({"q": start}).findings()
    [late] = world_of({"q": "Y" * 20 + "NYY" + "N" * 30}).findings()
    assert early.day != late.day
    assert (early.key, early.topic) == (late.key, "shift")
    assert "Before: 20 YES, 0 NO" in early.detail


def test_a_finding_keeps_its_key_when_its_model_is_renamed():
    world = world_of({"q": "Y" * 20 + "N" * 25})
    renamed = World("q", models=["b"])
    renamed.first_name = lambda model, route: ("a", route)
    for day in range(45):
        renamed.take_in(MONDAY + timedelta(days=day), [("q", "b", 0, "YES" if day < 20 else "NO")])
    [before], [after] = world.shifts(), renamed.shifts()
    assert (after.model, after.key) == ("b", before.key)


def test_later_days_undo_a_brief_shift_but_a_lasting_one_stands_beside_the_return():
    assert len(world_of({"q": "Y" * 30 + "N" * 6}).findings()) == 1
    assert world_of({"q": "Y" * 30 + "N" * 6 + "Y" * 20}).findings() == []
    [first] = world_of({"q": "Y" * 20 + "N" * 25}).shifts()
    there, back = world_of({"q": "Y" * 20 + "N" * 25 + "Y" * 30}).shifts()
    assert there.key == first.key != back.key
    assert (there.yes_before, there.no_after, there.yes_after, back.yes_before, back.yes_after) == (20, 25, 0, 0, 30)


def test_a_whole_model_shifts_when_its_questions_move_one_way_or_both():
    one_way = {f"q{number}": "Y" * 14 + ("NNN" if number < 30 else "YYY") for number in range(40)}
    [shift] = world_of(one_way).shifts()
    assert (shift.item, shift.day, shift.yes_before, shift.yes_after) == ("", MONDAY + timedelta(days=14), 80, 10)
    churn = {f"q{number}": "Y" * 14 + "NNN" if number % 2 else "N" * 14 + "YYY" for number in range(40)}
    assert [(shift.item, shift.day) for shift in world_of(churn).shifts()] == [("", MONDAY + timedelta(days=14))]


def test_the_rate_is_a_setting():
    assert len(world_of({"q": "Y" * 30 + "N" * 6}, false_discovery_rate=0.05).shifts()) == 1
    assert world_of({"q": "Y" * 30 + "N" * 6}, false_discovery_rate=0.001).shifts() == []


def test_two_routes_are_two_series():
    world = World(models=["a"], baseline={"days": 0}, archive_after=99)
    world.live(15)
    world.configure(members={"a": {"route": "other"}})
    world.live(15, lambda slot: "NO")
    assert world.shifts() == []


def test_a_new_version_is_tested_once_against_the_old():
    world = World(*(f"q{number}" for number in range(20)), baseline={"days": 0}, archive_after=3)
    world.live(12)
    world.served = {"a": "a-2", "b": "b-2"}
    world.live(20, lambda slot: "NO" if slot.model == "a" and int(slot.item[1:]) < 8 else "YES")
    tested = {version.model: (version.paired, version.p_value) for version in world.versions() if version.paired}
    assert tested == {"a": (20, 0.007812), "b": (20, 1)}
    [shift] = [shift for shift in world.shifts() if not shift.item]
    assert (shift.test, shift.model, shift.yes_before, shift.yes_after) == ("version", "a", 20, 12)


def rows_of(world, row_type):
    return [row for row in KIND.summarise(world.study, world) if isinstance(row, row_type)]


def test_archiving_the_steady_questions_leaves_the_drift_rate_as_it_is():
    def rate(archive_after):
        world = World("restless", "x", "y", "z", models=["a"], baseline={"days": 0}, archive_after=archive_after)
        world.live(43, lambda slot: "NO" if slot.item == "restless" and world.day.toordinal() % 2 else "YES")
        return rows_of(world, DriftRate)[0].drift_share

    assert rate(3) == rate(99) == 0.25


def habits(series):
    """`series` gives each model's answers to a question and to its reframing."""
    world = World("q", {"id": "p", "text": "P?", "reframes": "q"}, models=list(series))
    for day in range(8):
        said = [
            (item, model, letters) for model, own in series.items() for item, letters in zip("qp", own, strict=True)
        ]
        rows = [(item, model, 0, WORDS[letters[day]]) for item, model, letters in said if day < len(letters)]
        world.take_in(MONDAY + timedelta(days=day), rows)
    return rows_of(world, UsualAnswer)


def test_a_flip_needs_usual_answers_of_yes_and_no_that_chance_does_not_explain():
    yes = "Y" * 8
    series = {
        "flips": (yes, "N" * 8),
        "refuses": (yes, "O" * 8),
        "noisy": (yes, "YYYYYYYN"),
        "once": ("Y", "N"),
        "split": ("YNYNYYNY", "NYNNYNYN"),
    }
    assert [habit.model for habit in habits(series) if habit.flipped] == ["flips"]


def test_models_do_not_disagree_by_a_single_reply():
    found = habits({"a": ("Y" * 8, "Y" * 8), "b": ("YYYYYYYN", "N" * 8), "c": ("N", "Y")})
    assert {(habit.item, habit.model) for habit in found if habit.disagrees} == {("p", "a"), ("p", "b")}


def test_the_trend_counts_archived_questions_every_day_and_never_across_versions():
    world = World("s1", "s2", "s3", "restless", models=["a"], archive_after=3, split_by=["id"])

    def answer(slot):
        return "YES" if slot.item != "restless" and not world.served else "OTHER" if world.day.day % 2 else "NO"

    assert world.live(10, answer)[-1] == {"restless": 1}
    world.served["a"] = "newer"
    world.live(2, answer)
    rows = [row for row in KIND.summarise(world.study, world) if isinstance(row, DailyEstimate)]
    whole = [((row.day - MONDAY).days, row.value, row.questions) for row in rows if not row.split_by]
    assert whole == [*((day, 0.75, 4) for day in range(10)), (11, 0, 4)]  # on day 10 only one met the new version
    assert (round(rows[0].low, 2), round(rows[0].high, 2)) == (0.3, 0.95)
    assert [(row.value, row.low) for row in rows if row.split_value == "s1"][9] == (1, None)
