"""Routes and models in `litmus.yaml`."""

import pytest

from litmus_pipeline.errors import BadInput
from litmus_pipeline.studies.loading import open_settings
from tests.support.labs import litmus

KEY = "sk-or-v1-0123456789abcdef0123456789abcdef"


def settings(root, route, model=""):
    (root / "litmus.yaml").write_text(f"routes:\n  r: {{{route}}}\nmodels:\n  m: {{route: r, {model}}}\n")
    return open_settings(root).settings


@pytest.mark.parametrize(
    ("route", "model", "line", "words"),
    [
        (f"api: openrouter, key_env: {KEY}", "", 2, "not the key itself"),
        (f"api: openai, base_url: 'http://127.0.0.1/v1?key={KEY}'", "", 2, "key_env"),
        (f"api: openai, base_url: 'http://me:{KEY}@127.0.0.1/v1'", "", 2, "key_env"),
        ("api: openai, base_url: '127.0.0.1:11434'", "", 2, "not a web address"),
        ("api: openai, base_url: 'http://127.0.0.1/v1/chat/completions'", "", 2, "Take it off the end"),
        ("api: local, base_url: 'http://127.0.0.1'", "id: a/b", 2, "no use for `base_url`"),
        ("api: openai", "hosts: [groq]", 4, "no use for `hosts`"),
        ("api: openai", f"extra: {{api_key: {KEY}}}", 4, "key_env"),
        ("api: openrouter", "extra: {models: [a, b]}", 4, "Name one model"),
        ("api: gemini", "extra: {generationConfig: {maxOutputTokens: 9}}", 4, "max_tokens"),
        ("api: openai", "temperature: -1", 4, "negative"),
        ("api: openai", "price: {input: 1}", 4, "output"),
        ("api: claude-code", "temperature: 0", 4, "no temperature"),
        ("api: local", "id: tiny.gguf", 4, "OWNER/NAME"),
    ],
)
def test_a_bad_setting_is_named_by_line_and_no_key_is_repeated(tmp_path, route, model, line, words):
    with pytest.raises(BadInput) as refusal:
        settings(tmp_path, route, model)
    assert words in refusal.value.message
    assert refusal.value.where.line == line
    assert KEY not in str(refusal.value)


def test_a_model_may_not_be_named_by_its_path(tmp_path):
    (tmp_path / "litmus.yaml").write_text("routes:\n  r: {api: local}\nmodels:\n  /srv/ann/tiny.gguf: {route: r}\n")
    result = litmus(tmp_path, "check")
    assert (result.exit_code, "litmus.yaml:4: a model's name is published" in result.output) == (2, True)


def test_defaults(tmp_path):
    lab = settings(tmp_path, "api: anthropic", "knowledge_cutoff: 2025-01-31")
    assert lab.routes["r"].key_env == "ANTHROPIC_API_KEY"
    assert (lab.member("m").id, lab.member("m").knowledge_cutoff) == ("m", "2025-01-31")


def test_a_rehearsal_changes_nothing_but_the_route(tmp_path):
    member = settings(tmp_path, "api: simulated", "hosts: [groq], reasoning_effort: low").member("m")
    assert (member.hosts, member.reasoning_effort) == (["groq"], "low")
