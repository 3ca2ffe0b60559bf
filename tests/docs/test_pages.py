"""The docs name only commands, settings and pages that exist."""

import json
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from jsonschema import Draft202012Validator

from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.scaffold.schemas import lab_schema, study_schema
from tests.docs import command_reference, reference
from tests.docs.pages import PAGES, ROOT, blocks, mentioned, name_of, scripted, tokens

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


@pytest.mark.parametrize("page", reference.GENERATED, ids=name_of)
def test_the_generated_reference_is_current(page):
    assert page.read_text(encoding="utf-8") == reference.GENERATED[page](), "Run `make docs`."


def parse(arguments, *, whole):
    """A mention in a sentence may leave arguments out, bracket them, and have placeholders for numbers."""
    context = command_reference.root_context()
    while command_reference.is_group(context) and arguments and not arguments[0].startswith("-"):
        if arguments[0] == "COMMAND":
            return
        context = command_reference.child(context, arguments[0])
        assert context, f"there is no command {arguments[0]!r}"
        arguments = arguments[1:]
    if whole and not command_reference.is_group(context) and "--help" not in arguments:
        context.command.make_context(context.info_name, list(arguments), context.parent)
    else:
        _, left_over, _ = context.command.make_parser(context).parse_args([word.strip("[]") for word in arguments])
        assert not left_over


@each_page
def test_every_command_parses(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "authority.pem").touch()  # an option that must name a file
    for arguments in scripted(page):
        parse(arguments, whole=True)
    for arguments in mentioned(page):
        parse(arguments, whole=False)


@pytest.mark.parametrize("line", ["pubish", "run --budget 1", "run --max-usd lots", "import daily", "questions drop"])
def test_a_wrong_command_would_be_caught(line):
    with pytest.raises(Exception, match=r"no command|No such option|valid|[Mm]issing"):
        parse(line.split(), whole=True)


def _optional(schema):
    """A sample shows some settings of a file, so none is required."""
    if isinstance(schema, list):
        return [_optional(each) for each in schema]
    if isinstance(schema, dict):
        return {key: _optional(value) for key, value in schema.items() if key != "required"}
    return schema


@cache
def validators():
    return Draft202012Validator(_optional(lab_schema())), Draft202012Validator(_optional(study_schema()))


def is_real(sample):
    lab, study = validators()
    if isinstance(sample, list):
        sample = {"tasks": sample}
    if "resources" in sample:
        from litmus_pipeline.resources.lab import LabResource

        return set(sample["resources"]["lab"]["config"]) <= set(LabResource.model_fields)
    return lab.is_valid(sample) or any(study.is_valid({"kind": kind} | sample) for kind in KIND_NAMES)


def as_json(block):
    """An editor gives a date to the schema as text."""
    return json.loads(json.dumps(yaml.safe_load(block), default=str))


@each_page
def test_yaml_samples_use_real_settings(page):
    assert [block for block in blocks(page, "yaml") if not is_real(as_json(block))] == []


@pytest.mark.parametrize("sample", ["titel: A", "routes: {main: {api: other}}", "{kind: ledger, repeats: 2}"])
def test_a_wrong_setting_would_be_caught(sample):
    assert not is_real(yaml.safe_load(sample))


def links(page):
    found = (token.attrGet("href") or token.attrGet("src") for token in tokens(page))
    return [link for link in map(urlsplit, filter(None, found)) if not link.scheme]


def anchors(page):
    """As GitHub makes them."""
    found = list(tokens(page))
    headings = (found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_no_link_is_broken(page):
    broken = []
    for link in links(page):
        target = page.parent / unquote(link.path) if link.path else page
        if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
            broken.append(link.geturl())
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(map(name_of, PAGES[1:])) - {link.path for link in links(ROOT / "README.md")} == set()


@each_page
def test_make_targets_exist(page):
    code = "\n".join([*blocks(page, "sh"), *(token.content for token in tokens(page) if token.type == "code_inline")])
    targets = re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text())
    assert set(re.findall(r"(?m)^make ([a-z-]+)", code)) <= set(targets)
