from datetime import UTC, date, datetime

import pytest

from litmus_pipeline.errors import BadInput
from litmus_pipeline.record.events import Dropped
from litmus_pipeline.record.log import Log
from litmus_pipeline.studies.loading import load_lab
from tests.importing.kitchen import NOW, calls, record_of, save, take
from tests.support.labs import build, litmus, table

FORMATS = ["csv", "tsv", "xlsx", "json", "jsonl"]
TEXT = 'No, "café";\tnever.\n NA'
ROWS = [
    {"item": "pluto", "model": "alpha", "text": TEXT, "asked_at": "2025-03-04T23:30:00-02:00", "repeat": 1}
    | {"served_model": "alpha-7", "latency_s": 1.25, "input_tokens": 1200, "output_tokens": 9, "cost_usd": 0.002},
    {"item": "pluto", "model": "beta", "error": "timed out", "asked_at": "2025-03-05"},
    {"item": "soup", "model": "alpha", "text": "YES", "asked_at": "2025-03-04T10:00:00Z", "finish_reason": "length"},
]
GOOD = {"item": "soup", "model": "alpha", "text": "YES", "asked_at": "2025-03-04"}
HEAD = "item,model,text"


@pytest.mark.parametrize("ending", FORMATS)
def test_every_format_gives_the_same_calls_in_one_run_a_day(root, tmp_path, ending):
    summary = take(root, "ledger", save(tmp_path / f"old.{ending}", ROWS))
    assert (summary.replies, summary.errors) == (2, 1)
    assert summary.runs == ["ledger-2025-03-04-1", "ledger-2025-03-05-1"]
    full, failed, plain = calls(root, "ledger")
    assert (full.text, full.repeat, full.served_model, full.source) == (TEXT, 1, "alpha-7", f"old.{ending}")
    assert (full.asked_at, full.day) == (datetime(2025, 3, 5, 1, 30, tzinfo=UTC), date(2025, 3, 5))
    assert (full.latency_s, full.input_tokens, full.output_tokens, full.cost_usd) == (1.25, 1200, 9, 0.002)
    assert (failed.outcome, failed.answer) == ("error", None)
    assert (plain.answer, plain.repeat, plain.truncated) == ("YES", 0, True)
    assert (plain.cost_usd, plain.cost_basis) == (None, "unknown")


def test_the_same_rows_in_any_format_add_nothing(root, tmp_path):
    take(root, "ledger", save(tmp_path / "first.csv", ROWS))
    before = record_of(root)
    for ending in FORMATS:
        summary = take(root, "ledger", save(tmp_path / f"again.{ending}", ROWS[::-1]))
        assert (summary.replies, summary.errors, summary.known, summary.runs) == (0, 0, 3, [])
    assert record_of(root) == before


def test_a_file_that_has_grown_adds_only_its_new_rows(root, tmp_path):
    take(root, "ledger", save(tmp_path / "log.csv", [GOOD]))
    summary = take(root, "ledger", save(tmp_path / "log.csv", [GOOD, GOOD | {"asked_at": "2025-03-05", "text": "NO"}]))
    assert (summary.replies, summary.known) == (1, 1)
    assert [(call.day.day, call.answer) for call in calls(root, "ledger")] == [(4, "YES"), (5, "NO")]


def test_a_held_slot_takes_no_other_reply_unless_it_is_offset_or_dropped(root, tmp_path):
    (run,) = take(root, "counts", save(tmp_path / "a.csv", [GOOD])).runs
    other = save(tmp_path / "b.csv", [GOOD | {"text": "NO"}])
    with pytest.raises(BadInput, match=rf"b.csv:2: repeat 0 of 'alpha' .* already in run {run}"):
        take(root, "counts", other)
    take(root, "counts", other, repeat_offset=1)
    load_lab(root).archive.append(Dropped(run=run, reason="the wrong export"))
    take(root, "counts", other)
    assert [(call.repeat, call.text) for call in calls(root, "counts")] == [(0, "NO"), (1, "NO")]


def test_undated_rows_are_filed_under_the_day_of_the_import_and_only_once(root, tmp_path):
    file = save(tmp_path / "r.csv", f"{HEAD},asked_at\nsoup,alpha,YES,\nsoup,beta,NO,2025-03-04\n")
    assert take(root, "counts", file).undated == 1
    undated, dated = calls(root, "counts")
    assert (undated.day, undated.asked_at, dated.day) == (NOW.date(), None, date(2025, 3, 4))
    assert "Nothing to import" in litmus(root, "import", "counts", file).output  # by the real clock: another day


@pytest.mark.parametrize("ending", FORMATS)
@pytest.mark.parametrize("word", ["None", "NA", "NO", "007", "null", "1.10", "true"])
def test_a_reply_that_looks_like_something_else_stays_text(root, tmp_path, ending, word):
    take(root, "counts", save(tmp_path / f"r.{ending}", [GOOD | {"text": word}]))
    assert [call.text for call in calls(root, "counts")] == [word]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffitem,model,text,asked_at,cost_usd,error\r\nsoup,alpha,YES,2025-03-25,0.25,\r\n",
        "Replies of March;;\n\nItem;Model;Text;Asked At;Cost USD\n soup ;alpha;YES;25.03.2025;0,25\n;;;;\n",
        '"","item","model","text","asked_at","cost_usd","error","repeat"\n"1","soup","alpha","YES",3/25/25,$0.25,NA,NA\n',
    ],
    ids=["excel", "european", "r"],
)
def test_a_csv_as_people_save_it_reads_like_a_clean_one(root, tmp_path, text):
    take(root, "ledger", save(tmp_path / "r.csv", text))
    assert [(c.item, c.answer, c.day, c.cost_usd) for c in calls(root, "ledger")] == [
        ("soup", "YES", date(2025, 3, 25), 0.25)
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"asked_at": None}, "has no date, which a ledger needs"),
        ({"item": "suop"}, "unknown item 'suop'. Did you mean 'soup'?"),
        ({"model": "alpah"}, "unknown model 'alpah'. Did you mean 'alpha'?"),
        ({"condition": "terse"}, "ledger studies have none"),
        ({"model": None}, "this row has no 'model'"),
        ({"asked_at": "03/04/2025"}, "the day could be first or second"),
        ({"asked_at": "2205-03-04"}, "in the future"),
        ({"asked_at": "1025-03-04"}, "before 2015"),
        ({"cost_usd": -1}, "cost_usd must be at least 0"),
        ({"input_tokens": "many"}, "'many' is not a whole number"),
        ({}, "already in this file, on line"),
    ],
)
@pytest.mark.parametrize(("ending", "line"), [("csv", 4), ("jsonl", 3)])
def test_a_bad_row_is_named_and_nothing_is_imported(root, tmp_path, change, words, ending, line):
    file = save(tmp_path / f"r.{ending}", [GOOD, GOOD | {"model": "beta"}, GOOD | change])
    result = litmus(root, "import", "ledger", file)
    assert result.exit_code == 2
    assert f"r.{ending}:{line}: " in result.output
    assert words in result.output
    assert record_of(root) == {}


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        (f"{HEAD}\n", ["counts"], "there are no rows"),
        ("item,model,said\nsoup,alpha,YES\n", ["counts"], "no column 'text'"),
        ("item,text\nsoup,YES\n", ["counts"], "Add --model NAME"),
        (f"{HEAD}\nsoup,alpha,YES\nsoup,beta,NO\n", ["counts", "--model", "alpha"], "several models' replies"),
        (f"{HEAD},trial\nsoup,alpha,YES,1\n", ["counts", "--repeat-from", "trail"], "Did you mean 'trial'?"),
        (f"{HEAD}\nsoup,alpha,YES\n", ["count"], "unknown study 'count'. Did you mean 'counts'?"),
        (f"{HEAD}\nsoup,alpha,YES\n", ["counts", "--votes", "absent.csv"], "absent.csv: there is no such file"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(root, tmp_path, text, arguments, words):
    result = litmus(root, "import", arguments[0], save(tmp_path / "r.csv", text), *arguments[1:])
    assert (result.exit_code, record_of(root)) == (2, {})
    assert words in result.output


def test_the_command_says_what_it_took_in_and_does_not_publish(root, tmp_path):
    file = save(tmp_path / "r.csv", "item,text,Trial No,error,mood\nsoup,YES,1,,calm\nsoup,,2,,\nsoup,,3,500,\n")
    result = litmus(root, "import", "counts", file, "--model", "beta", "--repeat-from", "Trial No")
    assert result.exit_code == 0
    for words in ("2 replies, 1 error", "3 undated rows", "1 row with no text", "out: 'mood'.", "`litmus publish`"):
        assert words in result.output
    assert [(call.model, call.repeat) for call in calls(root, "counts")] == [("beta", 1), ("beta", 2), ("beta", 3)]
    assert not (root / "site").exists()


def test_a_condition_that_fills_no_slot_is_pointed_out(root, tmp_path):
    file = save(tmp_path / "r.csv", [GOOD | {"condition": name} for name in ("", "brief", "breif")])
    assert "1 condition that the study does not ask, such as 'breif'" in litmus(root, "import", "rubric", file).output
    assert len(calls(root, "rubric")) == 3


def test_an_import_that_dies_before_it_is_logged_counts_nowhere(root, tmp_path, monkeypatch):
    take(root, "ledger", save(tmp_path / "first.csv", [GOOD | {"item": "tomato"}]))
    file, append = save(tmp_path / "r.csv", ROWS), Log.append

    def dying(log, *events):
        if events:
            raise KeyboardInterrupt
        append(log)

    with monkeypatch.context() as patch:
        patch.setattr(Log, "append", dying)
        with pytest.raises(KeyboardInterrupt):
            take(root, "ledger", file)
    assert len(calls(root, "ledger")) == 1
    take(root, "ledger", file)
    assert len(calls(root, "ledger")) == 4


def test_a_key_in_a_reply_is_never_written(root, tmp_path):
    key = "made-up-key-0123456789"
    settings = (root / "litmus.yaml").read_text().replace("routes:", "routes:\n  paid: {api: openai, key_env: LAB_KEY}")
    (root / "litmus.yaml").write_text(settings)
    (root / ".env").write_text(f"LAB_KEY={key}\n")
    take(
        root, "counts", save(tmp_path / "r.csv", [GOOD | {"text": f"I saw {key}"}, GOOD | {"repeat": 1, "error": key}])
    )
    assert calls(root, "counts")[0].text.startswith("I saw ")
    assert not any(key.encode() in data for data in record_of(root).values())


def test_imported_days_reach_the_site(root, tmp_path):
    rows = [GOOD, GOOD | {"asked_at": "2025-03-06", "text": "no."}, GOOD | {"asked_at": "2025-03-05", "error": "503"}]
    assert litmus(root, "import", "ledger", save(tmp_path / "r.xlsx", rows)).exit_code == 0
    build(root)
    assert [(row["date"], row["before"], row["after"]) for row in table(root, "ledger", "drifts")] == [
        ("2025-03-06", "YES", "NO")
    ]
    (totals,) = [row for row in table(root, "ledger", "totals") if (row["item"], row["model"]) == ("soup", "alpha")]
    assert (totals["yes"], totals["no"], totals["errors"]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("a.csv", {"item": "soup", "Response": " 7 "}),
        ("a.jsonl", {"question_id": "soup", "completion": " 7 "}),
        ("a.jsonl", {"item": "soup", "text": [" 7 "], "response": "another column"}),
    ],
)
def test_a_reply_is_read_under_a_usual_heading_or_from_a_list_of_one(root, tmp_path, name, row):
    take(root, "counts", save(tmp_path / name, [row | {"model": "alpha"}]))
    assert [(call.item, call.answer) for call in calls(root, "counts")] == [("soup", "7")]


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ({"said": "7"}, r"no column 'text'.*Rename one, or add a header row\.$"),
        ({"response": "7", "output": "8"}, "'response' and 'output' could both be the column 'text'"),
        ({"text": ["7", "8"]}, "Give each reply a row of its own"),
        ({"text": {"content": "7"}}, "Put the model's words alone"),
    ],
)
def test_advice_on_a_replies_file_is_about_that_file(root, tmp_path, cells, advice):
    with pytest.raises(BadInput, match=advice):
        take(root, "counts", save(tmp_path / "a.jsonl", [{"item": "soup", "model": "alpha"} | cells]))
