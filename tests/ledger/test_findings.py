"""Shifts as readers meet them: in the table, on the front page and in the feed."""

import json
import shutil
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from xml.etree import ElementTree

import pytest

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.record.events import Finding
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, make_lab, table

WORDS = {"Y": "YES", "N": "NO"}


def recorded_lab(folder, models, **study):
    settings = {"routes": {"past": {"api": "recorded"}}, "models": {name: {"route": "past"} for name in models}}
    return make_lab(folder, settings, {"s": {"kind": "ledger", "models": models, **study}})


def feed(root):
    [path] = (root / "site").glob("*.xml")
    entries = ElementTree.parse(path).findall("{*}entry")
    return [tuple(entry.findtext(f"{{*}}{tag}") for tag in ("id", "title", "summary")) for entry in entries]


def front(root):
    return (root / "site/index.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_shift_is_announced_once_with_its_counts_and_withdrawn_when_later_days_undo_it(tmp_path):
    root = recorded_lab(tmp_path / "lab", ["a"], questions=[{"id": "q", "text": "Is <b> & c?"}])
    clock = Calendar(datetime(2026, 6, 1, tzinfo=UTC))

    def publish(letters):
        days = (date(2026, 1, 1) + timedelta(days=day) for day in range(len(letters)))
        rows = [
            {"item": "q", "model": "a", "text": WORDS[letter], "asked_at": day.isoformat()}
            for day, letter in zip(days, letters, strict=True)
        ]
        (tmp_path / "past.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        clock.advance()
        import_files(load_lab(root, clock), "s", tmp_path / "past.jsonl")
        build(root, clock)
        return [finding.withdrawn for finding in load_lab(root).archive.log.events(Finding)]

    assert publish("Y" * 30 + "N" * 6) == [False]
    [shift] = table(root, "s", "shifts")
    assert (shift["item"], shift["date"], shift["yes_before"], shift["no_after"]) == ("q", "2026-01-31", 30, 6)
    [entry] = feed(root)
    assert entry[1] == "a shifted towards NO on “Is <b> & c?”"
    counts = "Before: 30 YES, 0 NO, 0 OTHER. From 31 Jan 2026: 0 YES, 6 NO, 0 OTHER."
    assert counts in entry[2]
    assert counts in front(root)

    assert publish("Y" * 30 + "N" * 7) == [False]
    assert feed(root) == [(entry[0], entry[1], entry[2].replace("6 NO", "7 NO"))]

    assert publish("Y" * 30 + "N" * 7 + "Y" * 27) == [False, True]
    assert table(root, "s", "shifts") == []
    [withdrawal] = feed(root)
    assert withdrawal[0] != entry[0]
    assert withdrawal[1] == f"Withdrawn: {entry[1]}"
    assert "withdrawn" in front(root).lower()
    assert "& c?" not in (root / "site/raw/log.jsonl").read_text(encoding="utf-8")

    # A question's page draws all its months and its shift, and marks the month that is not over.
    assert [(row["month"], row["yes"], row["no"]) for row in table(root, "s", "months")] == [
        ("2026-01-01", 30, 1),
        ("2026-02-01", 22, 6),
        ("2026-03-01", 5, 0),
    ]
    [page] = [text for path in (root / "site").rglob("*.html") if 'id="months.' in (text := path.read_text("utf-8"))]
    spec = json.loads(page.partition('<script type="application/json">')[2].partition("</script>")[0])
    assert min(day for trace in spec["data"] for day in trace["base"]) == "2026-01-01"
    assert "Mar 2026, so far" in page


def test_a_shift_of_the_released_tests_is_withdrawn_with_that_reason(tmp_path):
    root = recorded_lab(tmp_path / "lab", ["a"], questions=[{"id": "q", "text": "Is it?"}])
    (tmp_path / "past.jsonl").write_text('{"item": "q", "model": "a", "text": "YES", "asked_at": "2026-01-01"}')
    import_files(load_lab(root), "s", tmp_path / "past.jsonl")
    with (lab := load_lab(root)).locked():
        lab.archive.append(Finding(study="s", key="shift-0", topic="shift", day=date(2026, 1, 1), title="a shifted"))
    build(root, ask=False)
    _, withdrawal = load_lab(root).archive.log.events(Finding)
    assert (withdrawal.withdrawn, "tests of an earlier version" in withdrawal.reason) == (True, True)
    assert withdrawal.reason in front(root)
    assert withdrawal.reason in feed(root)[0][2]


def test_llmdrift_gives_the_published_figures_and_gpt_4_shifts_as_a_whole(shared, tmp_path):
    data = shared / "data/llmdrift-prime"
    settings = {"questions": "questions.csv", "parse": "last-word", "publish_columns": ["expected"]}
    root = recorded_lab(tmp_path, ["gpt-4", "gpt-3.5-turbo"], **settings)
    shutil.copyfile(data / "questions.csv", root / "studies/s/questions.csv")
    import_files(load_lab(root), "s", data / "replies.jsonl")
    build(root)

    days = [row for row in table(root, "s", "timeline") if row["model"] == "gpt-4"]
    assert [(row["yes"], row["no"], row["other"]) for row in days] == [(635, 361, 4), (13, 987, 0)]
    # The authors count 596 for GPT-3.5, taking the "yes" of "If yes" for an answer.
    assert Counter(row["model"] for row in table(root, "s", "drifts")) == {"gpt-4": 626, "gpt-3.5-turbo": 607}

    expected = {row["item"]: json.loads(row["extra"])["expected"] for row in table(root, "s", "questions")}
    answers = [row for row in table(root, "s", "answers") if row["model"] == "gpt-4"]
    assert list(Counter(row["run"] for row in answers if row["answer"] == expected[row["item"]]).values()) == [840, 511]

    [pooled] = [row for row in table(root, "s", "overview") if row["model"] == "gpt-4"]
    assert (pooled["yes_share"], pooled["drift_share"]) == (None, 0.626)
    assert [row["yes_share"] for row in table(root, "s", "version_overview") if row["model"] == "gpt-4"] == [
        0.635,
        0.013,
    ]

    shifts = table(root, "s", "shifts")
    assert {row["item"] for row in shifts} == {""}
    [shift] = [row for row in shifts if row["model"] == "gpt-4"]
    assert (shift["towards"], shift["yes_before"], shift["yes_after"]) == ("NO", 635, 13)
    assert "gpt-4 shifted towards NO across the ledger's questions" in [title for _, title, _ in feed(root)]
    assert "gpt-4 shifted towards NO" in front(root)
