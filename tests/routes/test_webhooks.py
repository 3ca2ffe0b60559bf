"""What each chat service is sent."""

import pytest

from litmus_pipeline.operations.alerts.channels import discord_message, format_of
from litmus_pipeline.operations.alerts.notices import Notice
from tests.support.labs import litmus, make_lab
from tests.support.provider import Response


@pytest.fixture
def delivered(tmp_path, provider, monkeypatch):
    def deliver(address=provider.url, **alerts):
        monkeypatch.setenv("HOOK", address)
        provider.respond = lambda request: Response(200, {})
        root = make_lab(tmp_path, {"title": "Soup", "alerts": {"webhook_env": "HOOK", **alerts}}, {})
        assert (result := litmus(root, "alerts", "--test")).exit_code == 0, result.output
        return provider.requests[-1]

    return deliver


def test_discord_gets_content_that_mentions_nobody(delivered):
    message = delivered(webhook_format="discord")
    assert ("Soup: a test" in message["content"], message["allowed_mentions"]) == (True, {"parse": []})


def test_discord_gets_at_most_2000_characters_in_one_code_block():
    content = discord_message(Notice("Soup", ["```@everyone " + "x" * 580] * 9))["content"]
    assert (len(content) <= 2000, content.count("```"), content.endswith("and 6 more\n```")) == (True, 2, True)


def test_teams_gets_an_adaptive_card(delivered):
    (attachment,) = delivered(webhook_format="teams")["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert attachment["content"]["body"][0]["inlines"][0]["text"].startswith("Soup: a test")


def test_a_webhook_goes_through_a_proxy_with_no_scheme(delivered, provider, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{provider.server_port}")
    assert delivered("http://127.0.0.2:9/hook")["text"].startswith("Soup: a test")


@pytest.mark.parametrize(
    ("address", "form"),
    [
        ("https://hooks.slack.com/services/a/b", "slack"),
        ("https://discord.com/api/webhooks/1/a", "discord"),
        ("https://discord.com/api/webhooks/1/a/slack", "slack"),
        ("https://prod-1.westeurope.logic.azure.com:443/workflows/a", "teams"),
        ("https://a.b.environment.api.powerplatform.com/powerautomate/a", "teams"),
        ("https://chat.example/discord.com", "slack"),
    ],
)
def test_the_form_follows_from_the_address(address, form):
    assert format_of(address) == form
