"""An import holds a few rows at a time, and gives what it would give with all of them at hand."""

import json
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litmus_pipeline.collecting.importing import staging
from litmus_pipeline.config.readers import json_rows, text
from litmus_pipeline.config.readers.scalars import untyped
from litmus_pipeline.errors import BadInput
from tests.importing.kitchen import calls, kitchen, record_of, save, take

GOOD = {"item": "soup", "model": "alpha", "text": "YES", "asked_at": "2025-03-04"}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**20), 10**20) | st.text('a"\\\n,]é🙂', max_size=30),
    lambda inner: st.lists(inner, max_size=3),
)


@pytest.fixture(scope="module", autouse=True)
def little_at_a_time():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(staging, "_FILE_RECORDS", 100)
        patch.setattr(text, "CHUNK", 61)
        patch.setattr(json_rows, "CHUNK", 7)
        yield


def many(count, words=1):
    return [GOOD | {"repeat": number, "text": f"reply {number} " * words} for number in range(count)]


def saved(path, rows):
    if path.suffix != ".parquet":
        return save(path, rows)
    pq.write_table(pa.Table.from_pylist(rows), path)
    return path


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "jsonl", "json", "parquet"])
def test_ten_times_the_rows_take_under_twice_the_memory(tmp_path, monkeypatch, ending):
    """Of Python's own objects. benchmarks/importing.py measures the whole process."""
    monkeypatch.setattr(staging, "_FILE_RECORDS", 30)
    monkeypatch.setattr(text, "CHUNK", 10_000)
    monkeypatch.setattr(json_rows, "CHUNK", 10_000)

    def peak(count):
        root, file = kitchen(tmp_path / str(count)), saved(tmp_path / f"{count}.{ending}", many(count, words=100))
        tracemalloc.start()
        try:
            assert (take(root, "counts", file).replies, take(root, "counts", file).known) == (count, count)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # what is loaded on first use
    # The lesser of two, since one of the interpreter's own tables may happen to grow during either.
    assert min(peak(1000), peak(1001)) < 2 * peak(100)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "json", "parquet", "xlsx"])
def test_a_bad_last_row_imports_nothing_and_the_mended_file_all(root, tmp_path, ending):
    rows = many(350)
    line = len(rows) + (1 if ending in ("jsonl", "parquet") else 2)
    with pytest.raises(BadInput, match=rf"r\.{ending}:{line}: unknown item"):
        take(root, "counts", saved(tmp_path / f"r.{ending}", [*rows, rows[0] | {"item": "stew"}]))
    assert record_of(root) == {}
    assert len(take(root, "counts", saved(tmp_path / f"r.{ending}", rows)).runs) == 1
    assert [call.text.strip() for call in calls(root, "counts")] == [row["text"].strip() for row in rows]


def test_the_first_repeated_row_is_named_before_any_later_fault(root, tmp_path):
    rows = many(300)
    with pytest.raises(BadInput, match=r"r\.jsonl:301: repeat 7 .* already in this file, on line 8\."):
        take(root, "counts", save(tmp_path / "r.jsonl", [*rows, rows[7], rows[2], rows[7], GOOD | {"item": "stew"}]))


def test_a_column_that_few_rows_name_stays_with_those_rows(root, tmp_path):
    rows = many(700)
    rows[450]["host"] = "far"
    take(root, "counts", save(tmp_path / "r.jsonl", rows))
    assert {call.repeat: call.host for call in calls(root, "counts") if call.host} == {450: "far"}


def test_the_summary_counts_only_the_new_rows(root, tmp_path):
    rows = [GOOD | {"repeat": n, "text": "", "asked_at": None, "condition": f"c{n}"} for n in range(3)]
    take(root, "counts", save(tmp_path / "r.csv", rows[:2]))
    summary = take(root, "counts", save(tmp_path / "r.csv", rows))
    assert (summary.replies, summary.empty, summary.undated, summary.known, summary.unplanned) == (1, 1, 1, 2, ["c2"])


def test_the_last_row_settles_how_the_first_spells_its_date(root, tmp_path):
    rows = [row | {"asked_at": "03/04/2025"} for row in many(250)] + [
        GOOD | {"model": "beta", "asked_at": "25/04/2025"}
    ]
    assert take(root, "counts", save(tmp_path / "r.csv", rows)).runs == ["counts-2025-04-03-1", "counts-2025-04-25-1"]


@pytest.mark.parametrize(("tail", "words"), [(b"\xff", "not UTF-8"), (b"\xc3", "not UTF-8"), (b"\0", "NUL")])
def test_a_bad_byte_far_into_a_file_is_named_by_its_line(root, tmp_path, tail, words):
    (file := tmp_path / "r.csv").write_bytes(("item,model,text\n" + "soup,alpha,é🙂\n" * 50).encode() + tail)
    with pytest.raises(BadInput, match=rf"r\.csv:52: .*{words}"):
        take(root, "counts", file)


def test_a_row_too_large_to_publish_is_refused(root, tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "MOST_RECORD_BYTES", 10**6)
    with pytest.raises(BadInput, match=r"r\.jsonl:2: this row holds over 1 MB"):
        take(root, "counts", save(tmp_path / "r.jsonl", [GOOD, GOOD | {"repeat": 1, "text": "a" * 10**6}]))


def test_rows_and_votes_find_what_is_held_under_a_former_name(root, tmp_path):
    take(root, "rubric", save(tmp_path / "r.csv", [GOOD]))
    (before,) = calls(root, "rubric")
    for path in (root / "litmus.yaml", *root.glob("studies/*/study.yaml")):
        path.write_text(path.read_text().replace("alpha:\n", "alef:\n    id: alpha\n").replace("- alpha", "- alef"))
    votes = save(
        tmp_path / "v.csv",
        [{"item": "soup", "model": "alef", "judge": "gamma", "First-Line": "good"} | {"faults": "", "best": ""}],
    )
    summary = take(root, "rubric", save(tmp_path / "r.csv", [GOOD | {"model": "alef"}]), votes)
    assert (summary.replies, summary.known, summary.votes) == (0, 1, 1)
    assert [vote.about for vote in calls(root, "rubric", "judge")] == [before.id]


@settings(max_examples=60)
@given(
    st.lists(VALUES, min_size=1, max_size=5), st.sampled_from(["lines", "list", "wrapped"]), st.booleans(), st.data()
)
def test_json_reads_alike_wherever_it_is_cut_and_a_file_cut_short_is_refused(
    tmp_path_factory, values, layout, escaped, data
):
    rows = [{"text": value} for value in values]
    lines = [json.dumps(row, ensure_ascii=escaped) for row in rows]
    listed = "[" + ",\n".join(lines) + "]"
    whole = {"lines": "\n".join(lines), "list": listed, "wrapped": f'{{"rows": {listed}}}'}[layout]
    path = save(tmp_path_factory.getbasetemp() / "cut.json", whole)
    assert [(line, untyped(row)) for line, row in json_rows.json_rows(path, {"text"})] == list(enumerate(rows, start=1))
    save(path, whole[: -data.draw(st.integers(1, len(lines[-1]) - 1))])
    with pytest.raises(BadInput, match="not valid JSON"):
        list(json_rows.json_rows(path, {"text"}))


@pytest.mark.parametrize("content", ['[{"text": "a"},\n]', '[{"text": "a"}\n{"text": "b"}]', '[{"text": "a"},\n,"b"]'])
def test_a_list_with_a_comma_out_of_place_is_refused(tmp_path, content):
    with pytest.raises(BadInput, match=r"r\.json:2: this is not valid JSON"):
        list(json_rows.json_rows(save(tmp_path / "r.json", content), {"text"}))
