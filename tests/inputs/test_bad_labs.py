"""Bad input through the command: one message with file, line and fix, exit 2, and nothing sent."""

import zipfile

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.config.readers.text import MAX_TABLE_BYTES, MAX_TEXT_BYTES
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import litmus, make_lab

LAB, STUDY, QUESTIONS = "litmus.yaml", "studies/daily/study.yaml", "studies/daily/questions.csv"
KEY = "made-up-key-0123456789"


@pytest.fixture
def root(tmp_path, provider, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DESK_KEY", raising=False)
    files = {
        LAB: f"routes:\n  desk:\n    api: openai\n    base_url: {provider.url}\n    key_env: DESK_KEY\n"
        "models:\n  alpha: {route: desk}\n",
        STUDY: "kind: ledger\nmodels: [alpha]\nquestions: questions.csv\nbaseline: {days: 0}\n",
        QUESTIONS: "id,text\nsoup,Is soup a meal?\ntea,Is tea a meal?\n",
        ".env": f"DESK_KEY={KEY}\n",
    }
    return make_lab(tmp_path, {}, {}, files)


def edit(root, name, old, new):
    text = (root / name).read_text()
    assert old in text
    (root / name).write_text(text.replace(old, new))


def refusal(root, provider):
    """The one line with which both `check` and `run` refuse."""
    before = len(provider.requests), Archive.of_lab(root).runs
    checked, ran = litmus(root, "check"), litmus(root, "run", "--again")
    assert (checked.exit_code, ran.exit_code) == (2, 2)
    assert (len(provider.requests), Archive.of_lab(root).runs) == before
    (message,) = checked.output.strip().splitlines()
    assert ran.output.strip() == message
    assert KEY not in message
    return message


@pytest.mark.parametrize(
    ("name", "old", "new", "start", "fix"),
    [
        (STUDY, "baseline", "basline", f"{STUDY}:4: unknown setting 'basline'", "Did you mean 'baseline'?"),
        (STUDY, "days", "dys", f"{STUDY}:4: unknown setting 'dys'", "Did you mean 'days'?"),
        (STUDY, "ledger", "LEDGER", f"{STUDY}:1: unknown kind", "Did you mean 'ledger'?"),
        (STUDY, "[alpha]", "[alpah]", f"{STUDY}:2: unknown model 'alpah'", "Did you mean 'alpha'?"),
        (STUDY, "[alpha]", "[alpha, alpha]", f"{STUDY}:2: model 'alpha' is listed twice", "Remove one"),
        (STUDY, "questions.csv", "question.csv", f"{STUDY}:3: there is no file", "Did you mean 'questions.csv'?"),
        (LAB, "base_url", "baseurl", f"{LAB}:4: unknown setting 'baseurl'", "Did you mean 'base_url'?"),
        (LAB, "route: desk", "route: dsk", f"{LAB}:7: unknown route 'dsk'", "Did you mean 'desk'?"),
        (LAB, "key_env: DESK_KEY", f"api_key: {KEY}", f"{LAB}:5: unknown setting 'api_key'", "put the key in .env"),
        (
            QUESTIONS,
            "tea,",
            "soup,",
            f"{QUESTIONS}:3: question id 'soup' is already used on line 2",
            "an id of its own",
        ),
        (QUESTIONS, "soup,Is soup a meal?\ntea,Is tea a meal?\n", "", f"{QUESTIONS}: there are no questions", "Add"),
        (".env", "DESK_KEY", "OTHER_KEY", f"{LAB}:5: route 'desk' needs a key", "DESK_KEY=... to the lab's .env"),
    ],
)
def test_a_fault_in_a_new_lab(root, provider, name, old, new, start, fix):
    edit(root, name, old, new)
    message = refusal(root, provider)
    assert message.startswith(start)
    assert fix in message


@pytest.mark.parametrize(
    ("name", "old", "new", "start", "fix"),
    [
        (QUESTIONS, "Is tea", "Is green tea", f"{QUESTIONS}:3: question 'tea' has been edited", "`reframes`"),
        (QUESTIONS, "tea,Is tea a meal?\n", "", f"{QUESTIONS}: question 'tea' has been asked", "`retired`"),
        (QUESTIONS, "tea,", "chai,", f"{QUESTIONS}: question 'tea' has been asked", "'Is tea a meal?'"),
        (
            STUDY,
            "ledger\nmodels: [alpha]\nquestions: questions.csv\nbaseline: {days: 0}",
            "counts\nmodels: [alpha]\nquestions: questions.csv",
            f"{STUDY}: this study has runs as a ledger",
            "another folder",
        ),
    ],
)
def test_a_change_to_what_was_asked(root, provider, name, old, new, start, fix):
    collect(load_lab(root))
    assert len(provider.requests) == 2
    edit(root, name, old, new)
    message = refusal(root, provider)
    assert message.startswith(start)
    assert fix in message


def test_the_fixes_are_accepted_and_so_is_saving_the_file_another_way(root, provider):
    collect(load_lab(root))
    rows = [
        "Text;ID;Retired;Reframes",
        "Is green tea a meal?;green;;tea",
        "Is tea a meal?;tea;TRUE;",
        "Is soup a meal? ;soup;;",
    ]
    (root / QUESTIONS).write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    assert litmus(root, "check").exit_code == 0
    edit(root, QUESTIONS, "green tea", "black tea")  # not asked yet
    assert litmus(root, "check").exit_code == 0


@pytest.mark.parametrize("text", ["\ufeffDESK_KEY={}\r\n", 'export DESK_KEY="{}"', "# keys\n DESK_KEY = {} # mine\n"])
def test_a_key_is_found_however_the_env_file_was_saved(root, text):
    (root / ".env").write_bytes(text.format(KEY).encode())
    assert load_lab(root).key("desk") == KEY


def test_an_env_file_in_another_encoding_is_named(root, provider):
    (root / ".env").write_text(f"DESK_KEY={KEY}\n", encoding="utf-16")
    assert refusal(root, provider).startswith(".env:1: this is not UTF-8 text")


@pytest.mark.parametrize(
    ("name", "moved", "words"),
    [
        (LAB, "litmus.yml", "must be called litmus.yaml"),
        (STUDY, "studies/daily/study.yml", "must be called study.yaml"),
        (STUDY, "studies/study.yaml", "a folder of its own"),
    ],
)
def test_a_misplaced_file_is_not_passed_over(root, provider, name, moved, words):
    (root / name).rename(root / moved)
    message = refusal(root, provider)
    assert message.startswith(f"{moved}: ")
    assert words in message


@pytest.mark.parametrize(("name", "limit"), [(STUDY, MAX_TEXT_BYTES), (QUESTIONS, MAX_TABLE_BYTES)])
def test_a_file_over_its_limit_is_refused_unread(root, provider, name, limit):
    with (root / name).open("r+b") as file:
        file.truncate(limit + 1)  # a hole that takes no space; reading it would give another message
    assert f"over the limit of {limit // 10**6} MB" in refusal(root, provider)


def test_a_workbook_is_measured_unpacked(root, provider, monkeypatch):
    monkeypatch.setattr("litmus_pipeline.config.readers.text.MAX_TABLE_BYTES", 10**6)
    with zipfile.ZipFile(root / "studies/daily/questions.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", " " * 2 * 10**6)
    edit(root, STUDY, ".csv", ".xlsx")
    assert "it holds 2.0 MB, over the limit of 1 MB" in refusal(root, provider)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("about: " + "[" * 100_000, "nested more than 32 levels"),
        ("k0: &k0 [x]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(20)), "aliases add more"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "aliases add more"),
        ("a: &a [*a]", "no anchor above it"),
    ],
    ids=["nesting", "multiplying", "long", "circular"],
)
def test_yaml_that_would_grow_without_bound_is_refused(root, provider, text, words):
    (root / STUDY).write_text(text)
    assert words in refusal(root, provider)
