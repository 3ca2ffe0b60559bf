"""The published copy of one record."""

import json
import string

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.models import Member
from litmus_pipeline.gate.copies import RULES, public_member, redact
from litmus_pipeline.record.types import Attempt
from tests.redaction.planting import FORMS, plantable, planted
from tests.routes.asking import reading_of, record_of
from tests.routes.samples import SAMPLES, WORDS
from tests.support.provider import completion


def sample(name, **fields):
    api, status, body = SAMPLES[name]
    return record_of(api, Attempt(status=status, body=json.dumps(body)), **fields)


def published(record, costs=True):
    return msgspec.json.encode(redact(record, costs=costs)).decode()


@pytest.mark.parametrize("name", SAMPLES)
@given(
    data=st.data(),
    token=st.text(string.ascii_letters + string.digits, min_size=16, max_size=24).map("q7{}".format),
    form=st.sampled_from(FORMS),
    header=st.sampled_from(["content-type", "set-cookie", "claude-code-version", "x-new", "stderr"]),
)
def test_no_secret_outside_the_reply_text_is_published(name, data, token, form, header):
    api, status, body = SAMPLES[name]
    secret = form.format(token)
    place, way = data.draw(st.sampled_from(plantable(body, form)))
    attempt = Attempt(status=status, headers={header: secret, secret: "1"}, body=planted(body, place, way, secret))
    assert token in attempt.body
    assert token not in published(record_of(api, attempt, cause=secret, private=[secret]))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_reply_stays_and_redacting_again_changes_nothing(name):
    copy = redact(sample(name), costs=True)
    assert reading_of(copy).text == (None if reading_of(sample(name)).failure else WORDS)
    assert redact(copy, costs=True).attempts == copy.attempts


def test_a_change_to_what_is_published_raises_the_version_of_the_rules():
    """Labs remake their copies only when `RULES` changes, so raise it with this fingerprint."""
    copies = "".join(published(sample(name), costs) for name in SAMPLES for costs in (True, False))
    assert (RULES, sha256(copies.encode())[:12]) == (4, "c806d6b475bf")


def test_removed_fields_are_named_unless_the_name_could_be_a_secret():
    body = {**completion("YES"), "user_id": "u", "acme_corp_balance": 3}
    record = record_of("openrouter", Attempt(status=200, headers={"cf-ray": "1"}, body=json.dumps(body)))
    assert redact(record, costs=True).removed == ["body.*_balance", "body.user_id", "headers.cf-ray"]


def test_error_text_gives_way_to_a_category():
    record = sample("openai 429", outcome="error", cause="Slow down, Acme Ltd.")
    copy = redact(record, costs=True)
    assert copy.cause == "the rate limit was reached (HTTP 429)"
    assert (copy.attempts[0].body, copy.removed) == ('{"litmus_failure":"rate_limit"}', ["body.error", "cause"])


@pytest.mark.parametrize("name", ["openrouter", "recorded", "claude-code"])
def test_a_lab_that_withholds_costs_publishes_none(name):
    copy = redact(sample(name, cost_usd=0.75, cost_basis="billed", held_usd=0.5), costs=False)
    assert (copy.cost_usd, copy.held_usd, copy.cost_basis) == (None, None, "unknown")
    assert "cost" not in copy.attempts[0].body.lower()


def test_a_request_keeps_its_prompt_and_known_settings_only():
    messages = [{"role": "user", "content": "Is org-0123456789abcdef0123 at a@b.example?"}]
    request = {"model": "m-1", "messages": messages, "top_p": 0.9, "user": "ann", "metadata": {"team": "x"}}
    copy = redact(sample("openai", request=request), costs=True)
    assert copy.request == {"model": "m-1", "messages": messages, "top_p": 0.9}


def test_a_models_published_settings():
    extra, price = {"seed": 1, "user": "ann"}, {"input": 1, "output": 2}
    member = Member(route="r", api="local", id="/home/ann/tiny.gguf", extra=extra, price=price)
    public = public_member(member, costs=False)
    assert (public.id, public.extra, public.price) == ("tiny.gguf@c20306", {"seed": 1}, None)


@pytest.mark.parametrize(
    ("served", "shown"),
    [
        ("anthropic/claude-4.5-haiku-20251001", "anthropic/claude-4.5-haiku-20251001"),
        ("qwen3:8b", "qwen3:8b"),
        ("/home/ann/models/tiny.gguf", "tiny.gguf"),
        (r"C:\Users\ann\tiny.gguf", "tiny.gguf"),
        ("projects/12345/models/m-1", None),
        ("arn:aws:bedrock:eu-west-1:123456789012:profile/m", None),
        ("ft:gpt-4o-2024-08-06:acme-ltd:house:9zXy", None),
        ("accounts/acme-ltd/models/house", None),
        ("accounts/fireworks/models/llama-v3", "accounts/fireworks/models/llama-v3"),
    ],
)
def test_the_served_model_is_shown_unless_it_names_a_machine_or_an_account(served, shown):
    record = record_of("openai", Attempt(status=200, body=json.dumps(completion("YES", served))))
    expected = shown or f"withheld-{sha256(served.encode())[:8]}"
    assert reading_of(redact(record, costs=True)).served_model == expected
