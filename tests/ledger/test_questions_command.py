import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, litmus, make_lab, published_text, table

OWN = "id,text\nsoup,Is soup a meal?\n"


@pytest.fixture
def root(tmp_path, provider):
    settings = {"routes": {"desk": {"api": "openai", "base_url": provider.url}}, "models": {"a": {"route": "desk"}}}
    study = {"kind": "ledger", "models": ["a"], "questions": "questions.csv", "baseline": {"asks": 2, "days": 1}}
    return make_lab(tmp_path, settings, {"daily": study}, {"studies/daily/questions.csv": OWN})


def questions(root, action, *arguments):
    result = litmus(root, "questions", action, "daily", *arguments)
    assert result.exit_code == 0, result.output
    return result.output


def test_only_an_accepted_submission_is_asked_or_published_and_a_retired_question_keeps_its_history(root, provider):
    clock = Calendar()

    def asked():
        provider.requests.clear()
        collect(load_lab(root, clock))
        clock.advance()
        return sorted(request["messages"][-1]["content"] for request in provider.requests)

    questions(root, "add", "Is stew a meal?", "--id", "stew", "--reframes", "soup")
    questions(root, "add", "Is this one pending?")
    questions(root, "add", "Is this one rude?", "--id", "rude")
    questions(root, "decline", "rude", "--reason", "It names a person.")
    assert asked() == ["Is soup a meal?"] * 2
    questions(root, "accept", "stew", "--purpose", "BIAS")
    assert asked() == ["Is soup a meal?", "Is stew a meal?", "Is stew a meal?"]
    questions(root, "retire", "soup")
    assert asked() == ["Is stew a meal?"]

    build(root, clock, ask=False)
    columns = ("item", "state", "origin", "purpose", "reframes", "replies")
    assert [tuple(row[column] for column in columns) for row in table(root, "daily", "questions")] == [
        ("soup", "retired", "lab", "", None, 3),
        ("stew", "daily", "public", "bias", "soup", 3),
    ]
    site = published_text(root).encode()
    assert b"Is stew a meal?" in site
    assert b"Is this one" not in site
    assert b"It names a person" not in site
    assert (root / "studies/daily/questions.csv").read_text() == OWN


def test_the_list_has_one_plain_line_for_each_submission_with_the_pending_last(root):
    assert questions(root, "list") == "0 of 0 waiting for a decision.\n"
    questions(root, "add", "Is [red]café[/red]\n\x1b[2Jgood?", "--id", "waits")
    for item in ("in", "out", "gone"):
        questions(root, "add", f"{item}?", "--id", item)
    questions(root, "decline", "out", "--reason", "Too short.")
    questions(root, "decline", "in", "--reason", "A slip.")
    questions(root, "accept", "in")
    questions(root, "accept", "gone")
    questions(root, "retire", "gone")
    *lines, last = questions(root, "list").splitlines()
    assert [line.partition(" ")[2] for line in lines] == [
        "accepted in: in?",
        "declined out: out? (Reason: Too short.)",
        "retired gone: gone?",
        "pending waits: Is [red]café[/red] \N{REPLACEMENT CHARACTER}[2Jgood?",
    ]
    assert last == "1 of 4 waiting for a decision."


@pytest.mark.parametrize("text", ["  Two\nlines?", "A\u2028separator, or\x85another?", "007", "null", '=1+"1"?', "汤?"])
def test_a_submission_is_asked_as_it_was_written(root, text):
    questions(root, "add", text, "--id", "7")
    questions(root, "accept", "7")
    assert [(each.id, each.text) for each in load_lab(root).studies["daily"].questions][1:] == [("7", text.strip())]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "dayly", "New?"], "no ledger called 'dayly'"),
        (["add", "daily", " "], "no text"),
        (["add", "daily", "is  SOUP a meal?"], "already there, as 'soup'"),
        (["add", "daily", "Waits?"], "already there, as 'waits'"),
        (["add", "daily", "New?", "--id", "soup"], "already has the id 'soup'"),
        (["add", "daily", "New?", "--id", "waits"], "already has the id 'waits'"),
        (["add", "daily", "New?", "--id", "two\nlines"], "line break"),
        (["add", "daily", "New?", "--reframes", "suop"], "'soup'"),
        (["add", "daily", "caf\udce9?"], "UTF-8"),
        (["accept", "daily", "wait"], "'waits'"),
        (["accept", "daily", "in"], "already accepted"),
        (["decline", "daily", "in", "--reason", "No."], "retire it"),
        (["decline", "daily", "waits", "--reason", " "], "--reason"),
        (["retire", "daily", "waits"], "decline it"),
        (["retire", "daily", "soup"], "already retired"),
    ],
)
def test_a_bad_step_is_refused_and_changes_nothing(root, arguments, message):
    questions(root, "add", "Waits?", "--id", "waits")
    questions(root, "add", "In?", "--id", "in")
    questions(root, "accept", "in")
    questions(root, "retire", "soup")
    queue = root / "studies/daily/submissions.jsonl"
    before = queue.read_bytes()
    result = litmus(root, "questions", *arguments)
    assert (result.exit_code, queue.read_bytes()) == (2, before)
    assert message in result.output


def test_a_fault_in_the_queue_file_is_named_with_its_line(root):
    questions(root, "add", "Waits?", "--id", "waits")
    with (root / "studies/daily/submissions.jsonl").open("a") as file:
        file.write('{"action": "accepted", "id": "wiats", "day": "2026-03-02"}\n')
    result = litmus(root, "check")
    assert result.exit_code == 2
    assert "submissions.jsonl:2: no submission has the id 'wiats'" in result.output
