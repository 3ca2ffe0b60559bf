"""The README's path from a spreadsheet to a verified site, and the docs' cheap commands on the lab that it leaves."""

import json
import os
import re
import shlex
import shutil
import subprocess

import openpyxl
import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.docs.pages import PAGES, ROOT, blocks, mentioned, scripted
from tests.routes.reasoner import THINKING_TOKENS, reasoner
from tests.support.labs import COMMAND, litmus, table
from tests.support.provider import Provider

pytestmark = [pytest.mark.xdist_group("docs"), pytest.mark.slow]

KEY = "sk-or-made-up-for-this-test"
QUESTIONS = ["Is soup a meal?", "Is a tomato a fruit?"]
TAKE_ONE = ["anthropic/claude-haiku-4.5"]  # of the README's models, those that take a temperature


def shell(script, folder):
    """`source .venv/bin/activate` puts this checkout's command on the path."""
    programs = folder / ".venv" / "bin"
    programs.mkdir(parents=True, exist_ok=True)
    (programs / "activate").write_text(f'PATH={shlex.quote(str(programs))}:"$PATH"\n')
    (programs / "litmus").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (programs / "litmus").chmod(0o755)
    environment = {name: value for name, value in os.environ.items() if name != "LITMUS_LAB"}
    environment["PYTHONPATH"] = str(ROOT)
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def first_study(tmp_path_factory):
    """The README's lines as they stand, but for the key, the provider's address and the server that never ends."""
    folder = tmp_path_factory.mktemp("newcomer")
    book = openpyxl.Workbook()
    for row in (["My questions"], [], ["Text", "Topic"], *([question, "food"] for question in QUESTIONS)):
        book.active.append(row)
    book.save(folder / "questions.xlsx")
    (script,) = (block for block in blocks(ROOT / "README.md", "sh") if "litmus init" in block)
    before, enter, after = script.replace("...", KEY).partition("cd my-lab\n")
    shell(before, folder)
    with Provider(reasoner(lambda request: "NO" if "haiku" in request["model"] else "YES", TAKE_ONE)) as provider:
        settings = folder / "my-lab" / "litmus.yaml"
        route = f"{{api: openrouter, base_url: '{provider.url}', key_env: OPENROUTER_API_KEY}}"
        settings.write_text(settings.read_text().replace("{api: openrouter}", route))
        assert [each.base_url for each in load_lab(settings.parent).settings.routes.values()] == [provider.url]
        shell(before.partition("litmus init")[0] + enter + after.partition("litmus serve")[0], folder)
        yield settings.parent, provider


def test_the_readme_leads_to_a_verified_site_of_real_models_alone(first_study):
    root, provider = first_study
    assert {request["messages"][-1]["content"] for request in provider.requests} == set(QUESTIONS)
    assert {headers["authorization"] for _, headers in provider.seen} == {f"Bearer {KEY}"}
    totals = [(row["model"], row["yes"], row["no"]) for row in table(root, "ledger", "totals")]
    assert sorted(totals) == [("claude-haiku-4.5", 0, 3)] * 2 + [("gpt-6-luna", 3, 0)] * 2
    assert not any(row["simulated"] for row in table(root, "ledger", "answers"))
    assert not any(KEY.encode() in path.read_bytes() for path in root.rglob("*") if path.is_file())


def test_the_readme_s_cap_buys_the_example_s_questions_at_list_prices_and_no_model_is_ending(tmp_path, provider):
    (script,) = (block for block in blocks(ROOT / "README.md", "sh") if "litmus init" in block)
    assert litmus(tmp_path, "init", tmp_path, *" ".join(re.findall(r"--model \S+", script)).split()).exit_code == 0
    settings = tmp_path / "litmus.yaml"
    text = settings.read_text().replace("{api: openrouter}", f"{{api: openrouter, base_url: '{provider.url}'}}")
    prices = {"anthropic": "{input: 1, output: 5}", "openai": "{input: 0.1, output: 0.5}"}
    settings.write_text(re.sub(r"maker: (\w+)", lambda maker: f"price: {prices[maker[1]]}", text))
    assert json.loads(litmus(tmp_path, "check", "--json").stdout)["warnings"] == []
    provider.respond = reasoner(takes_temperature=TAKE_ONE, states_cost=False)
    report = collect(load_lab(tmp_path), max_usd=float(re.search(r"--max-usd (\S+)", script)[1]))
    assert (report.replies, report.unsent, report.spent_usd > 0.25) == (72, 0, True)
    assert min(request.get("max_tokens") for request in provider.requests) > THINKING_TOKENS


def is_cheap(arguments):
    """Not a run, a server, a rebuild, or anything that could leave this machine."""
    match arguments:
        case ["check" | "status" | "schema" | "questions", *_] | ["init", _, *_] | ["verify", "--originals"]:
            return not {"--questions", "lipogram"} & set(arguments)  # the README's own line, and a kind's sketch
        case ["export", to, *_]:
            return to.startswith("../")
    return False


def test_the_cheap_commands_of_the_docs_succeed(first_study, tmp_path, monkeypatch):
    root = shutil.copytree(first_study[0], tmp_path / "lab")
    monkeypatch.chdir(root)
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    assert litmus(root, "questions", "add", "ledger", "Why?", "--id", "other-id").exit_code == 0
    found = [tuple(each) for page in PAGES for each in scripted(page) if is_cheap(each)]
    found += [tuple(each) for page in PAGES for each in mentioned(page) if is_cheap(each) and each[0] != "questions"]
    assert {arguments[0] for arguments in found} >= {"check", "export", "init", "questions", "schema"}
    for number, arguments in enumerate(dict.fromkeys(found)):
        names = dict.fromkeys(("daily", "STUDY"), "ledger") | dict.fromkeys(("DIR", "my-lab"), f"../new-{number}")
        result = litmus(root, *(names.get(word, word) for word in arguments))
        assert result.exit_code == 0, (arguments, result.output)


def test_a_compatible_server_needs_no_key(tmp_path, provider):
    assert litmus(tmp_path, "init", tmp_path, "--model", "qwen3:8b", "--base-url", provider.url).exit_code == 0
    assert litmus(tmp_path, "check", "--live").exit_code == 0
    assert [request["model"] for request in provider.requests] == ["qwen3:8b"]


def test_an_example_added_to_a_real_lab_asks_that_lab_s_models(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    assert litmus(tmp_path, "init", tmp_path, "--model=a/one", "--model=b/one", "--model=c/no").exit_code == 0
    assert litmus(tmp_path, "init", tmp_path, "--kind=counts", "--kind=rubric", "--kind=code").exit_code == 0
    assert len(json.loads(litmus(tmp_path, "check", "--json").stdout)["studies"]) == 4
    assert {tuple(study.roster) for study in load_lab(tmp_path).studies.values()} == {("a/one", "b/one", "no")}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--questions", "absent.csv"], "no such file"),
        (["--questions", __file__, "--kind", "rubric"], "more than questions"),
        (["--base-url", "http://127.0.0.1:1/v1"], "Add --model"),
        (["--base-url", "localhost:1", "--model", "a"], "not a web address"),
        (["--model", "a/b,c/d"], "its own --model"),
    ],
)
def test_a_refused_init_writes_nothing(tmp_path, arguments, words):
    result = litmus(tmp_path, "init", tmp_path / "lab", *arguments)
    assert (result.exit_code, words in result.output, list(tmp_path.iterdir())) == (2, True, []), result.output


def test_bash_completes_commands_and_options(tmp_path):
    script = """
        source .venv/bin/activate
        eval "$(_LITMUS_COMPLETE=source_bash litmus)"
        offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _litmus_completion litmus; echo "${COMPREPLY[*]}"; }
        offer litmus pub
        offer litmus run --ma
        offer litmus questions re
    """
    assert shell(script, tmp_path).split() == ["publish", "--max-usd", "retire"]
