import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from litmus_pipeline.config.readers.rows import id_from, read_questions
from litmus_pipeline.config.readers.tables import read_table
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.study import Item

CLEAN = 'id,text,options,retired\n007,"Tea, or café?",None|NA,\n1.10,NO,,true\n'
FIRST = '{"id": " 007 ", "text": "Tea, or café?", "options": ["None", "NA"], "retired": null}'
SECOND = '{"ID": 1.10, "Text": "NO", "options": "", "retired": true}'
EXPECTED = [
    {
        "id": "007",
        "text": "Tea, or café?",
        "options": ["None", "NA"],
        "reframes": None,
        "replaces": None,
        "retired": False,
    },
    {"id": "1.10", "text": "NO", "options": [], "reframes": None, "replaces": None, "retired": True},
]
FORMS = {
    "clean.csv": CLEAN,
    "excel.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": "id;text;options;retired\n007;Tea, or café?;None|NA;\n1.10;NO;;TRUE\n",
    "sep.csv": "sep=;\r\nid;text;options;retired\n007;Tea, or café?;None|NA;\n1.10;NO;;yes\n",
    "spaces.csv": ' ID , Text, Options, Retired \n007 , "Tea, or café?", None | NA, \n1.10, NO, , true\n',
    "title.csv": 'Questions, "draft" 2,,,\ntext\n,,,\n' + CLEAN + "\n,,,\n",
    "pandas.csv": ',id,text,options,retired\n0,007,"Tea, or café?",None|NA,\n1,1.10,NO,,True\n',
    "ragged.csv": 'id,text,options,retired,,\n007,"Tea, or café?",None|NA\n1.10,NO,,true,,,\n',
    "joined.csv": CLEAN.replace("\n1.10", "\n\ufeffid,text,options,retired\n1.10"),
    "tabs.tsv": "id\ttext\toptions\tretired\n007\tTea, or café?\tNone|NA\t\n1.10\tNO\t\ttrue\n",
    "tabs.txt": "id\ttext\toptions\tretired\n007\tTea, or café?\tNone|NA\t\n1.10\tNO\t\ttrue\n",
    "lines.jsonl": f"\ufeff{FIRST}\r\n\r\n{SECOND}",
    "list.json": f"[\n{FIRST},\n{SECOND}\n]",
    "wrapped.json": f'{{"name": "mine", "questions": [{FIRST}, {SECOND}]}}',
    "list.yaml": "- id: 007\n  text: Tea, or café?\n  options: [None, NA]\n- {id: 1.10, text: NO, retired: yes}\n",
}


def questions(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_questions(folder / name, Item)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_rows_of_the_clean_file(tmp_path, name):
    assert [row.model_dump() for row in questions(tmp_path, name, FORMS[name])] == EXPECTED


def test_a_workbook_gives_them_too(tmp_path):
    book = Workbook()
    book.active.append(["Notes on this workbook"])
    sheet = book.create_sheet()
    for row in [["My questions"], [], ["ID", "Text", "Options", "Retired"], ["007", "Tea, or café?", "None|NA"]]:
        sheet.append(row)
    sheet.append(["1.10", "NO", None, True])
    sheet.append([7.0, 0.1 + 0.2])
    book.save(tmp_path / "q.xlsx")
    *rows, numbers = read_questions(tmp_path / "q.xlsx", Item)
    assert [row.model_dump() for row in rows] == EXPECTED
    assert (numbers.id, numbers.text, numbers.where.line) == ("7", "0.3", 6)


def test_a_second_sheet_of_questions_is_not_passed_over(tmp_path):
    book = Workbook()
    for sheet in (book.active, book.create_sheet("Old")):
        sheet.append(["id", "text"])
        sheet.append([sheet.title, "A?"])
    book.save(tmp_path / "q.xlsx")
    with pytest.raises(BadInput, match="the sheets 'Sheet' and 'Old' both hold such a table"):
        read_questions(tmp_path / "q.xlsx", Item)
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "q.xlsx")
    assert [row.id for row in read_questions(tmp_path / "q.xlsx", Item)] == ["Sheet"]


def test_a_heading_above_one_question_a_line_is_no_question(tmp_path):
    rows = questions(tmp_path, "q.txt", "\nQuestion\nIs it, then?\n")
    assert [(row.text, row.where.line) for row in rows] == [("Is it, then?", 3)]


@pytest.mark.parametrize(
    ("name", "lines"), [("title.csv", [5, 6]), ("lines.jsonl", [1, 3]), ("list.json", [2, 3]), ("list.yaml", [1, 4])]
)
def test_rows_know_their_lines(tmp_path, name, lines):
    assert [row.where.line for row in questions(tmp_path, name, FORMS[name])] == lines


def test_other_columns_are_the_same_text_in_every_format(tmp_path):
    as_csv = questions(tmp_path, "q.csv", "id,text,Max Size\na,A?,10\n")
    as_json = questions(tmp_path, "q.json", '[{"id": "a", "text": "A?", "max_size": 10}]')
    assert as_csv[0].model_extra == as_json[0].model_extra == {"max_size": "10"}


def test_made_ids_survive_moved_and_added_lines(tmp_path):
    before = {row.text: row.id for row in questions(tmp_path, "q.txt", "Is it, then?\n是吗？\n对吗？\n")}  # noqa: RUF001
    after = {row.text: row.id for row in questions(tmp_path, "q.yaml", json.dumps(["New?", *reversed(before)]))}
    assert len(set(before.values())) == 3
    assert before.items() < after.items()
    assert id_from("Cafe\u0301\xa0open?") == id_from("Café open?")
    assert "then" not in before["Is it, then?"]


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("q.csv", "id,text\na,A?\nb,café\n".encode("cp1252"), 3, "not UTF-8"),
        ("q.csv", "id,text\na,A?\n".encode("utf-16-le"), 1, "not UTF-8"),
        ("q.csv", "id,text\na,Tea, or coffee?\n", 2, "cell under no heading"),
        ("q.csv", 'id,text\na,"two\nlines"\nb,"open\nc,C?\n', 4, "never closed"),
        ("q.csv", "id,text\na,A?\0\n", 2, "NUL character"),
        ("q.csv", "id,text\na,A?\nb,#NAME?\n", 3, "took text for a formula"),
        ("q.txt", "```text\nA?\n```\n", 1, "Remove the lines of backticks"),
        ("q.csv", "```csv\ntext\nA?\n```\n", 4, "Remove the lines of backticks"),
        ("q.csv", "```\nid,text\na,A?\n```\n", 4, "Remove the lines of backticks"),
        ("q.csv", "a,A?\n", 1, "has no header"),
        ("q.yaml", "- {id: a, text: A?}\n- {id: b, text: Tea, or coffee}", 2, "text that holds a comma"),
        ("q.yaml", "- id: a\n  text: Is tea the #1 drink?", 2, "for a comment"),
        ("q.csv", "id,text,Text\na,A?,B?\n", 1, "two columns are called 'text'"),
        ("q.csv", "id,wording\na,A?\n", 2, "no column 'text'; its columns are 'id', 'wording'"),
        ("q.csv", "qid,text\na,A?\n", 2, "no column 'id'"),
        ("q.csv", "id,text\na,A?\n,B?\n", 3, "this row has no 'id'"),
        ("q.csv", "id,text,option\na,A?,x|y\n", 2, "Did you mean 'options'?"),
        ("q.csv", "id,text,retired\na,A?,maybe\n", 2, "retired must be true or false"),
        ("q.jsonl", '{"id": "a", "text": "A?"}\n{"id": "b"\n{"id": "c"}\n', 2, "not valid JSON"),
        ("q.jsonl", '{"id": "a", "text": "A?", "id": "b"}', 1, "'id' is given twice"),
        ("q.jsonl", '{"id": "a", "text": "A?", "note": "\\ud83d"}', 1, "half of a Unicode character"),
        pytest.param("q.json", "[" * 100_000, 1, "32 levels", id="nesting"),
        ("q.yaml", "id: a\ntext: A?\n", 1, "must hold a list"),
        ("q.xlsx", "id,text\n", None, "not a readable"),
        ("q.xls", "id,text\n", None, "Save it as .csv"),
    ],
)
def test_a_fault_names_its_line_and_cause(tmp_path, name, text, line, words):
    with pytest.raises(BadInput) as caught:
        questions(tmp_path, name, text)
    assert words in caught.value.message
    assert caught.value.where == (tmp_path / name, line)


@given(st.lists(st.text(' \t\r\n",;|NA0\u2028é'), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_reply_text_is_kept_exactly(tmp_path_factory, texts, delimiter):
    path, content = tmp_path_factory.getbasetemp() / "replies.csv", io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([("item", "text"), *(("a", text) for text in texts)])
    path.write_bytes(content.getvalue().encode())
    assert [cells["text"] for _, cells in read_table(path, ["item", "text"], exact=["text"])] == texts


@pytest.mark.parametrize("table", ["id,Question\na,Tea?\n", "id,question,text\na,Drinks,Tea?\n"])
def test_a_column_headed_question_is_the_text_unless_there_is_one(tmp_path, table):
    (tmp_path / "q.csv").write_text(table)
    assert [(row.id, row.text) for row in read_questions(tmp_path / "q.csv", Item)] == [("a", "Tea?")]
