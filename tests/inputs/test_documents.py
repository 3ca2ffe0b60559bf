import subprocess
from typing import Annotated, Literal

import pytest
from pydantic import Field, model_validator

from litmus_pipeline.config.fields import Settings, TextFile, rows_from_file
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.config.readers.folder import Folder
from litmus_pipeline.config.readers.text import MAX_TEXT_BYTES
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.study import Item
from litmus_pipeline.routes.settings import CheckedSettings

ROUTE = "routes:\n  main: {api: openai}\n"


class OneOf(Settings):
    one_of: list[str]


class Pattern(Settings):
    pattern: str
    group: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _closed(self):
        if self.pattern == "(":
            raise BadSetting("the bracket is open. Close it.", "pattern")
        return self


class Sample(Settings):
    fields: dict[str, Literal["strict", "last-word"] | OneOf | Pattern] = Field({})
    either: list[str | int | bool] = Field([])
    prompt: TextFile | None = None
    questions: Annotated[list[Item], rows_from_file(Item)] = Field([])


@pytest.fixture
def load(tmp_path):
    def load(text, model=CheckedSettings):
        path = tmp_path / "settings.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_yaml(path).validate(model)

    return load


@pytest.mark.parametrize(
    "word", ["NO", "no", "on", "None", "NA", "NULL", "007", "1.10", "1e3", "2024-01-02", "1:30", "true"]
)
def test_a_bare_word_stays_text_where_the_setting_is_text(load, word):
    lab = load(f"title: {word}\n{ROUTE}models:\n  {word}:\n    route: main\n    id: {word}\n")
    assert (lab.title, lab.models[word].id) == (word, word)


def test_untyped_places_get_numbers_and_booleans(load):
    lab = load(ROUTE + "models:\n  a: {route: main, extra: {k: 1, p: 0.9, on: true, x: [NO, '2', 007, null]}}")
    assert repr(lab.models["a"].extra) == repr({"k": 1, "p": 0.9, "on": True, "x": ["NO", "2", "007", None]})


def test_a_union_with_text_takes_only_what_it_can_spell_again(load):
    assert repr(load("either: [7, 007, true, NO, '7']", Sample).either) == "[7, '007', True, 'NO', '7']"


def test_an_empty_setting_has_its_default(load):
    assert load("title:\nabout: ~\nmodels:\n") == load("# nothing yet\n") == CheckedSettings()


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(load):
    text = "about: |\n  one\n  two\n" + ROUTE
    assert load("\ufeff" + text.replace("\n", "\r\n")) == load(text)


def test_a_keyword_is_known_in_any_case_and_a_comment_stays_one(load):
    lab = load("title: OpenAI # 1 of them\nroutes:\n  a: {api: Claude Code, base_url: }\n  b: {api: OpenAI} #2")
    assert (lab.title, lab.routes["a"].api, lab.routes["b"].api) == ("OpenAI", "claude-code", "openai")


@pytest.mark.parametrize("text", ["  one\n\ntwo", "  one\r\n\r\ntwo\r\n", "\n \n  one\n\ntwo \n\n  \n"])
def test_empty_lines_around_a_prompt_are_no_part_of_it(load, tmp_path, text):
    (tmp_path / "judge.md").write_bytes(text.encode())
    assert load("prompt: judge.md", Sample).prompt.text == "  one\n\ntwo"


def test_anchors_and_merges_work(load):
    lab = load(ROUTE + "models:\n  a: &base {route: main, maker: acme, id: x}\n  b: {<<: *base, id: y}\n")
    assert (lab.models["b"].maker, lab.models["b"].id) == ("acme", "y")


def test_the_first_of_two_merges_wins_and_an_anchor_may_be_given_again(load):
    models = "  a: &m {id: x, route: main}\n  b: &n {<<: *m, id: y}\n  c: &m {<<: [*n, {id: z}]}\n  d: *m\n"
    assert [model.id for model in load(f"{ROUTE}models:\n{models}").models.values()] == ["x", "y", "y", "y"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("title: a\ntitel: b", 2, "unknown setting 'titel'. Did you mean 'title'?"),
        (ROUTE + "models:\n  a:\n    rout: main", 5, "'rout' in models.a. Did you mean 'route'?"),
        (ROUTE + "models:\n  a:\n    id: x", 4, "'route' is missing or empty in models.a"),
        (ROUTE + "models:\n  a:\n    route: mian", 5, "unknown route 'mian'. Did you mean 'main'?"),
        ("routes:\n  a:\n    api: opnai", 3, "Did you mean 'openai'?"),
        ("routes:\n  a:\n    api: openai\n    concurrency: 0", 4, "routes.a.concurrency must be at least 1"),
        (ROUTE + "models:\n  a: {route: main, temperature: None}", 4, "or 'none'. Did you mean 'none'?"),
        (ROUTE + "models:\n  a: {route: main, temperature: 0,5}", 4, "with a decimal point"),
        ("routes:\n  a: {api:openai}", 2, "space after the colon"),
        ("submissions: {link: 'https://example.org', guidelines: Short, and fair}", 1, "text that holds a comma"),
        ("about: x\r\ntitle: The café's #1 lab", 2, "for a comment. Put quotes"),
        ("max_usd_per_day: .inf", 1, "must be a number"),
        ("title: a\nabout: b\ntitle: c", 3, "'title' is already given on line 1"),
        ("routes:\n\ta: {api: openai}", 2, "Indent with spaces"),
        ("about: x\ntitle: Litmus: a lab\n", 2, "put quotes around text"),
        ("title: 'open\nabout: b\n", 1, "Close the quote"),
        ("title:\xa0a\nabout: b", 2, "no-break space"),
        ("```yaml\ntitle: a\n```", 1, "backticks"),
        ("title: [a lab]", 1, "Put quotes around text"),
        ("title: !!python/name:os.getcwd ''", 1, "tags are not read"),
        ("title: a\n---\ntitle: b", 3, "second YAML document"),
        ("title: &a a\n<<: *a", 2, "an alias of a mapping"),
        ("title: a\nabout: *a", 2, "no anchor above it"),
        ("title: a\n{about}: b", 2, "a key must be plain text"),
        ("about: é\ntitle: a\x07", 2, "control characters"),
        ("- a\n- b", 1, "must hold settings"),
        ("title: a\nabout: café".encode("cp1252"), 2, "not UTF-8"),
        ("title: a".encode("utf-16"), 1, "not UTF-8"),
        pytest.param("about: " + "[" * 100_000, 1, "more than 32 levels", id="nesting"),
        pytest.param("#" * (MAX_TEXT_BYTES + 1), None, "over the limit of 5 MB", id="size"),
    ],
)
def test_a_fault_is_one_message_with_its_line(load, text, line, words):
    with pytest.raises(BadInput) as caught:
        load(text)
    assert words in caught.value.message
    assert caught.value.where.line == line


@pytest.mark.parametrize(
    ("field", "line", "words"),
    [
        ("oneof: [a]", 3, "Did you mean 'one_of'?"),
        ("patern: a", 3, "Did you mean 'pattern'?"),
        ("pattern: a\n    grup: 1", 4, "Did you mean 'group'?"),
        ("pattern: a\n    group: -1", 4, "fields.f.group must be at least 0"),
        ("group: 1\n    pattern: (", 4, "the bracket is open"),
        ("lastword", 2, "Did you mean 'last-word'?"),
    ],
)
def test_a_fault_in_a_union_is_that_of_the_nearest_branch(load, field, line, words):
    with pytest.raises(BadInput) as caught:
        load(f"fields:\n  f:\n    {field}\n", Sample)
    assert words in caught.value.message
    assert caught.value.where.line == line


@pytest.mark.parametrize("setting", ["api_key: {0}", "concurrency: {0}", "{0}"])
def test_a_pasted_key_is_not_repeated(load, setting):
    with pytest.raises(BadInput) as caught:
        load(f"routes:\n  a: {{api: openai, {setting.format('sk-or-v1-0123456789abcdef')}}}")
    assert "0123456789" not in str(caught.value)


def test_aliases_cannot_multiply_without_bound(load):
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    with pytest.raises(BadInput, match="aliases add more than"):
        load("\n".join(["k0: &k0 [x]", *levels]))


def test_named_files_are_read_and_rows_know_their_lines(load, tmp_path):
    (tmp_path / "judge.md").write_bytes(b"\xef\xbb\xbfone\r\ntwo")
    (tmp_path / "q.csv").write_text("id,text\n\na,A?\n")
    named = load("prompt: judge.md\nquestions: q.csv", Sample)
    inline = load("questions:\n  - {id: 1, text: A?}\n  - {id: 2, text: B?, options: [YES, NO]}", Sample)
    assert named.prompt.text == "one\ntwo"
    assert named.questions[0].where == (tmp_path / "q.csv", 3)
    assert [(q.id, q.options, q.where.line) for q in inline.questions] == [("1", [], 2), ("2", ["YES", "NO"], 3)]
    with pytest.raises(BadInput, match=r"settings.yaml:2: there is no file 'qq.csv'. Did you mean 'q.csv'"):
        load("prompt: judge.md\nquestions: qq.csv", Sample)


def test_a_pinned_file_is_read_at_its_commit_and_then_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    repository = tmp_path / "skills"
    repository.mkdir()

    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.run(command, cwd=repository, check=True, capture_output=True, text=True).stdout.strip()

    git("init")
    for text in ("first", "second"):
        (repository / "SKILL.md").write_text(text)
        git("add", ".")
        git("commit", "-m", text)
    commit, files = git("rev-parse", "HEAD~"), Folder(tmp_path)
    for arguments, words in [
        (("skills", "main", "SKILL.md"), "full id"),
        (("skills", "0" * 40, "SKILL.md"), "could not be fetched"),
        (("skills", commit, "OTHER.md"), "has no file"),
        ((f"--upload-pack=touch {tmp_path}/ran", commit, "SKILL.md"), "could not be fetched"),
    ]:
        with pytest.raises(BadSetting, match=words):
            files.git_text(*arguments)
    assert not (tmp_path / "ran").exists()
    assert files.git_text("skills", commit, "SKILL.md") == "first"
    repository.rename(tmp_path / "gone")
    assert files.git_text("skills", commit, "SKILL.md") == "first"
