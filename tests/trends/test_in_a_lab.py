"""A weekly rubric through a missed week, a collapse and a change of judge and fields, beside plain questions."""

import html

import pytest
import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.record.events import Finding
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, litmus, table
from tests.support.provider import Provider
from tests.trends.world import QUESTIONS, Desk, weekly_rubric

pytestmark = pytest.mark.slow

OTHER_RUBRIC = {
    "judges": ["harsh"],
    "judge_prompt": {"version": "2"},
    "fields": {"helpful": {"type": "yes_no"}},
    "checks": [{"field": "helpful", "points": {"yes": 2}}],
}


def mixed(week):
    """Plain questions beside one with a key, whose replies go to an extractor that is changed in week 7."""
    questions = [{"id": f"q{n:02}", "text": f"Is claim {n} true?"} for n in range(16)]
    questions.append({"id": "sum", "text": "What is 1 + 1?", "answer_key": "2"})
    extractor = "harsh" if week >= 7 else "fair"
    return {"models": ["alpha", "beta"], "questions": questions, "extractor": extractor, "count_extracted": True}


def import_two_hosts(root, clock):
    """In the study `hosted`, two hosts serve `beta` the same questions, and only `Sound` gets them right."""
    study = {"kind": "counts", "models": ["beta"], "questions": "q.csv", "repeats": 2}
    (folder := root / "studies" / "hosted").mkdir()
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    (folder / "q.csv").write_text("id,text,answer_key\n" + "".join(f"q{n},What is {n} + 0?,{n}\n" for n in range(12)))
    rows = (
        f"q{n},beta,{repeat},{host},{n + repeat}\n" for n in range(12) for repeat, host in enumerate(("Sound", "Lossy"))
    )
    (root / "hosted.csv").write_text("item,model,repeat,host,text\n" + "".join(rows))
    import_files(load_lab(root, clock), "hosted", root / "hosted.csv")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Week 3 is missed, `alpha` collapses in week 5, and another rubric judges weeks 7 and 8."""
    desk, clock = Desk(), Calendar()
    with Provider(desk) as provider:
        root = weekly_rubric(tmp_path_factory.mktemp("weekly"), provider)
        plain = {"kind": "counts", "every": "week", "models": ["alpha"], "questions": "q.csv", "repeats": 1}
        (folder := root / "studies" / "plain").mkdir()
        (folder / "study.yaml").write_text(yaml.safe_dump(plain))
        (folder / "q.csv").write_text(QUESTIONS)
        import_two_hosts(root, clock)
        for week in range(1, 9):
            desk.collapsed = week >= 5
            weekly_rubric(root, provider, **OTHER_RUBRIC if week >= 7 else {})
            (root / "studies/mixed").mkdir(exist_ok=True)
            (root / "studies/mixed/study.yaml").write_text(yaml.safe_dump(plain | mixed(week)))
            if week == 8:
                withheld = litmus(root, "withhold", "s", "--item", "q15", "--reason", "A test.")
                assert withheld.exit_code == 0, withheld.output
            if week in (5, 8):
                build(root, clock)
            elif week != 3:
                collect(load_lab(root, clock))
            clock.advance(days=7)
    return root


def page(root, path):
    return html.unescape((root / "site" / path).read_text())


def test_the_trend_keeps_each_editions_own_scores_and_marks_the_break(root):
    rows = [row for row in table(root, "s", "trend") if (row["measure"], row["model"]) == ("score", "alpha")]
    whole = [row for row in rows if not row["split_by"]]
    assert [(row["edition"], row["day"][5:], row["value"]) for row in whole] == [
        *[(1, "03-02", 5), (2, "03-09", 5), (3, "03-23", 5)],
        *[(4, "03-30", 0), (5, "04-06", 0), (6, "04-13", 0), (7, "04-20", 0)],
    ]
    assert {row["questions"] for row in whole} == {16}  # the withheld one too, under the fields of its time
    assert all(row["low"] <= row["value"] <= row["high"] for row in rows)
    assert [row["edition"] for row in whole if row["break_reason"]] == [6]
    assert {row["split_value"] for row in rows} == {"", "a", "b"}
    assert "There is a break at 13 to 19 Apr 2026" in page(root, "studies/s/trend.html")


def test_a_past_board_is_described_by_its_own_rubric(root):
    assert {(row["edition"] >= 6, row["out_of"]) for row in table(root, "s", "board")} == {(False, 5), (True, 2)}
    assert all(row["status"] == "valid" and row["fields"] for row in table(root, "s", "votes"))
    assert "Mean, out of 5" in page(root, "studies/s/editions/1.html")
    assert '<option value="1">2 to 8 Mar 2026</option>' in page(root, "studies/plain/items/q00.html")


def test_a_new_extractor_breaks_the_trend_if_its_readings_count(root):
    breaks = {(row["edition"], row["break_reason"]) for row in table(root, "mixed", "trend") if row["break_reason"]}
    assert breaks == {(6, "the extractor or its served version changed")}


def test_a_collapse_is_one_shift_and_a_change_of_judge_is_none(root):
    (shift,) = (row for row in table(root, "s", "shifts") if row["measure"] == "score")
    told = ("model", "item", "date", "before", "after", "towards", "fell", "version_changed", "hosts_changed")
    assert [shift[name] for name in told] == ["alpha", "", "2026-03-30", 5, 0, "down", 16, False, True]
    logged = [found for found in load_lab(root).archive.log.events(Finding) if found.study == "s"]
    assert [(found.topic, found.withdrawn) for found in logged] == [("unusual", False), ("shift", False)]
    assert "Novita served 0 of 48 (0%) of the replies before, and 32 of 32 (100%) after" in logged[1].detail
    pairs = [row for row in table(root, "s", "comparisons") if row["between"] == "editions"]
    assert pairs
    assert not [row for row in pairs if row["other_edition"] < 6 <= row["edition"]]


def test_a_shift_leads_to_replies_from_before_and_after(root):
    key = table(root, "s", "shifts")[0]["key"]
    for path in ("index.html", "feed.xml", "models/alpha.html", "studies/s/index.html"):
        assert "The mean score of alpha fell from 5 to 0" in page(root, path)
        assert f"shifts/{key}.html" in page(root, path)
    shown = page(root, f"studies/s/shifts/{key}.html")
    assert (shown.count("Granite."), shown.count("I will not say.")) == (10, 10)


@pytest.mark.parametrize("study", ["plain", "mixed"])
def test_plain_questions_are_watched_by_their_usual_answers(root, study):
    (shift,) = (row for row in table(root, study, "shifts") if row["measure"] == "usual_answer")
    assert (shift["date"], shift["before"], shift["after"]) == ("2026-03-30", 1, 0)
    assert "alpha: Granite" in page(root, f"studies/{study}/items/q00.html")


def test_each_days_hosts_are_published(root):
    hosts = [(row["day"], row["host"], row["replies"]) for row in table(root, "s", "hosts") if row["model"] == "alpha"]
    assert hosts[2:4] == [("2026-03-23", "Together", 16), ("2026-03-30", "Novita", 16)]
    assert "Hosts are not assigned at random" in page(root, "studies/s/hosts.html")


def test_hosts_are_compared_on_the_questions_that_they_share(root):
    (pair,) = table(root, "hosted", "host_comparisons")
    told = ("model", "host", "other_host", "questions", "difference", "separated")
    assert [pair[name] for name in told] == ["beta", "Sound", "Lossy", 12, 1, True]
    assert "the hosts of beta clearly differ" in page(root, "studies/hosted/hosts.html")


def test_a_reader_can_recompute_all_of_it(root):
    assert (result := litmus(root, "verify", root / "site")).exit_code == 0, result.output
