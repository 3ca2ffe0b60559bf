"""A lab with two models asked over loopback and one imported, taken through `litmus run`."""

import json
import re
from html import unescape

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.files import sha256
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.site.viewer import selected
from tests.support.labs import litmus, make_lab, readable, table
from tests.support.provider import Provider, is_canary, too_long

pytestmark = pytest.mark.xdist_group("code")

TASKS = [
    {
        "id": "double",
        "entry_point": "double",
        "text": "Double it.",
        "tests": "assert double(21) == 42, 'hidden_in_a_test'",
        "reference": "double = lambda hidden_in_a_reference: hidden_in_a_reference * 2",
    },
    {
        "id": "halve",
        "entry_point": "halve",
        "text": "Mend it.",
        "buggy": "halve = lambda n: n // 2",
        "tests": "assert halve(5) == 2.5, 'hidden_in_a_test'",
    },
]
STUDY = {
    "kind": "code",
    "models": ["able", "shaky", "past"],
    "tasks": "tasks.jsonl",
    "repeats": 2,
    "vendor_reported": [{"model": "shaky", "benchmark": "Their own", "percent": 99.5, "source": "A leaflet"}],
}
DOUBLE = "```python\ndef double(n):\n    return n + n  # <b>twice</b>\n```"
HALVE = "```python\ndef halve(n):\n    return n / 2\n```"
NOISY = "```python\ndef double(n):\n    print('_'.join(['hidden', 'in', 'the', 'output']))\n```"
IMPORTED = [
    {"item": "double", "model": "past", "text": DOUBLE, "reasoning_tokens": 30, "output_tokens": 50, "latency_s": 4},
    {"item": "halve", "model": "past", "text": "```python\nimport os\nos._exit(0)\n```"},
]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_lab(root, provider, tasks=TASKS, **changes):
    settings = {
        "routes": {"desk": {"api": "openai", "base_url": provider.url}, "paper": {"api": "recorded"}},
        "models": {"able": {"route": "desk"}, "shaky": {"route": "desk"}, "past": {"route": "paper"}},
    }
    files = {"studies/suite/tasks.jsonl": lines(tasks), "past.jsonl": lines(IMPORTED)}
    return make_lab(root, settings, {"suite": STUDY | changes}, files)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    shaky = [DOUBLE, NOISY]

    def respond(request):
        doubling = request["messages"][-1]["content"].startswith("Double")
        if request["model"] == "able":
            return DOUBLE if doubling else HALVE
        return shaky.pop() if doubling else too_long(request)

    with Provider(respond) as provider:
        root = write_lab(tmp_path_factory.mktemp("code"), provider)
        assert litmus(root, "import", "suite", root / "past.jsonl").exit_code == 0
        result = litmus(root, "run")
        assert result.exit_code == 0, result.output
        assert sum(not is_canary(request) for request in provider.requests) == 8
    return root


def rows(lab, name, *columns, **where):
    found = (row for row in table(lab, "suite", name) if where.items() <= row.items())
    return [tuple(row[column] for column in columns) for row in found]


def verdicts(root):
    history = StudyHistory(load_lab(root), "suite")
    calls = (call for run in history.runs for call in history.calls(run) if call.role == "execution")
    return sorted((call.item, call.text) for call in calls)


def test_the_board_keeps_errors_and_unknown_costs_out_of_its_figures(lab):
    columns = ("model", "passed", "tasks", "solutions_passed", "solutions", "errors", "well_formed", "usd_per_1000")
    assert rows(lab, "board", *columns) == [
        ("able", 2, 2, 4, 4, 0, 4, pytest.approx(1)),
        ("shaky", 1, 1, 1, 2, 2, 2, pytest.approx(1)),
        ("past", 1, 2, 1, 2, 0, 1, None),
    ]
    assert rows(lab, "board", "latency_s", "reasoning_tokens", model="past") == [(4, 30)]
    assert rows(lab, "pass_at_k", "k", "pass_rate", model="shaky") == [(1, 0.5), (2, 1)]


def test_imported_replies_are_executed_once_and_the_record_says_where(lab, best):
    assert rows(lab, "solutions", "verdict", "failure", "sandbox", "imported", model="past") == [
        ("pass", None, best.name, True),
        ("fail", "exit", best.name, True),
    ]
    assert collect(load_lab(lab)).replies == 0


def test_tests_references_and_output_are_nowhere_in_the_site(lab):
    published = {path: readable(path).encode() for path in (lab / "site").rglob("*") if path.is_file()}
    assert [path for path, data in published.items() if b"hidden_in_" in data] == []
    assert any("hidden_in_the_output" in readable(path) for path in (lab / "data/raw").rglob("*") if path.is_file())
    assert sha256(TASKS[0]["tests"].encode()).encode() in published[lab / "site/studies/suite/items/double.html"]


def test_each_cell_of_the_grid_opens_its_solutions(lab):
    page = "studies/suite/index.html"
    cells = re.findall(r'href="([^"]*replies.html\?item=[^"]+)"', (lab / "site" / page).read_text())
    behind = [selected(lab / "site", page, unescape(address)) for address in cells]
    assert len({(call["item"], call["model"]) for calls in behind for call in calls}) == len(cells) == 6
    assert any("# <b>twice</b>" in call["text"] for calls in behind for call in calls)


def test_a_vendors_figure_is_labelled_and_apart(lab):
    measured, reported = (lab / "site/studies/suite/index.html").read_text().split("Vendor-reported figures")
    assert ("99.5%" in measured, "99.5%" in reported) == (False, True)


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("models", [["able", "past"], ["past"]])
def test_a_failing_reference_stops_every_ask_and_execution(tmp_path, provider, command, models):
    tasks = [TASKS[0], TASKS[1] | {"reference": "halve = abs"}]
    root = write_lab(tmp_path, provider, tasks, models=models, vendor_reported=[])
    assert litmus(root, "import", "suite", root / "past.jsonl").exit_code == 0
    result = litmus(root, command)
    assert (result.exit_code, provider.requests, verdicts(root)) == (2, [], [])
    assert "tasks.jsonl:2: the reference solution of task 'halve' fails" in result.output
