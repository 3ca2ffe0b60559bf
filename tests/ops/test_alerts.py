import email
import email.policy
import socket
import ssl
import subprocess

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.operations import alerts
from litmus_pipeline.operations.alerts.channels import chat_message
from litmus_pipeline.operations.alerts.notices import Notice
from litmus_pipeline.operations.run_days import note_day_asked
from litmus_pipeline.studies.loading import load_lab, open_settings
from tests.ops.world import WEBHOOK, ledger
from tests.support.labs import Calendar, build, litmus
from tests.support.provider import Response, completion

NEWS = alerts.Alert("failure", "one", "Something broke.")


class Mailbox:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.messages = []
        self.verdict = "250 OK"

    def serve(self, **options):
        self.controller = Controller(self, "127.0.0.1", self.port, server_hostname="mail", ready_timeout=120, **options)
        self.controller.start()

    async def handle_DATA(self, server, session, envelope):
        if self.verdict == "250 OK":
            self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.verdict

    def settings(self, **more):
        addresses = {"to": "keeper@example.org", "sender": "lab@example.org"}
        return {"host": "127.0.0.1", "port": self.port, "security": "none", **addresses, **more}


@pytest.fixture
def mailbox():
    yield (box := Mailbox())
    box.controller.stop()


def send(root, clock):
    return alerts.send_due(open_settings(root, clock))


def test_a_channel_that_failed_is_retried_and_the_other_is_not_repeated(tmp_path, provider, webhook, mailbox):
    mailbox.serve()
    both = {"alerts": {"webhook_env": WEBHOOK, "email": mailbox.settings()}}
    lab = open_settings(ledger(tmp_path, provider, webhook, both))
    alerts.post(lab, NEWS)
    mailbox.verdict = "451 Try later"
    [fault] = alerts.send_due(lab)
    assert "by email" in fault
    assert (len(webhook.texts), mailbox.messages) == (1, [])

    mailbox.verdict = "250 OK"
    for _ in range(2):
        alerts.post(lab, NEWS)
        assert alerts.send_due(lab) == []
    [message] = mailbox.messages
    assert webhook.texts == ["Kitchen lab: a run or a check failed\n```\nSomething broke.\n```"]
    assert (message["Subject"], message["To"]) == ("Kitchen lab: a run or a check failed", "keeper@example.org")
    assert (message.get_content_type(), message.get_content().strip()) == ("text/plain", "Something broke.")


def test_a_webhook_that_is_down_is_retried_and_its_address_stays_secret(tmp_path, provider, webhook):
    root = ledger(tmp_path, provider, webhook)
    alerts.post(open_settings(root), NEWS)
    webhook.status = 503
    failed = litmus(root, "alerts")
    assert failed.exit_code == 1
    assert "HTTP 503" in failed.output
    assert "secret-path" not in failed.output + (root / "data" / "alerts.json").read_text()
    webhook.status = 200
    assert [litmus(root, "alerts").exit_code for _ in range(2)] == [0, 0]
    assert len(webhook.requests) == 2


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_logs_in_only_to_a_server_that_it_trusts(tmp_path, provider, mailbox, monkeypatch, security):
    key, certificate, logins = tmp_path / "key.pem", tmp_path / "certificate.pem", []
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=mail -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)

    def admit(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    tls = {"tls_context": context} if security == "starttls" else {"ssl_context": context, "auth_require_tls": False}
    mailbox.serve(authenticator=admit, **tls)
    settings = {"alerts": {"email": mailbox.settings(security=security, password_env="MAIL_PASSWORD")}}
    root = ledger(tmp_path / "lab", provider, settings=settings)
    monkeypatch.setenv("MAIL_PASSWORD", "open-sesame")

    assert "certificate verify failed" in litmus(root, "alerts", "--test").output
    assert logins == []
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert litmus(root, "alerts", "--test").exit_code == 0
    assert (logins, len(mailbox.messages)) == ([(b"lab@example.org", b"open-sesame")], 1)


def test_a_missed_day_is_told_once_and_a_day_with_nothing_due_is_not_missed(tmp_path, provider, webhook):
    root, clock = ledger(tmp_path, provider, webhook), Calendar()
    collect(load_lab(root, clock))
    clock.advance()
    note_day_asked(open_settings(root, clock), clock().date())
    clock.advance(days=2)
    send(root, clock)
    collect(load_lab(root, clock))
    clock.advance()
    send(root, clock)
    [text] = webhook.texts
    assert "a day was missed" in text
    assert [day for day in range(2, 7) if f"2026-03-{day:02}" in text] == [4]


@pytest.mark.parametrize(("threshold", "messages"), [(0.2, 1), (0.5, 0)])
def test_the_error_rate_is_judged_for_each_model(tmp_path, provider, webhook, threshold, messages):
    def respond(request):
        fails = request["model"] == "beta-1" and "tea" in request["messages"][-1]["content"]
        return Response(500, {"error": {"message": "down"}}) if fails else "YES"

    provider.respond, clock = respond, Calendar()
    root = ledger(tmp_path, provider, webhook, {"alerts": {"webhook_env": WEBHOOK, "error_rate": threshold}})
    collect(load_lab(root, clock))
    send(root, clock)
    send(root, clock)
    assert len(webhook.texts) == messages
    assert all("1 of 2 calls (50%) to beta were errors" in text and "alpha" not in text for text in webhook.texts)


@pytest.mark.slow
def test_a_version_change_and_a_shift_are_told_once(tmp_path, provider, webhook):
    root, clock = ledger(tmp_path, provider, webhook, archive_after=99), Calendar()
    served = "beta-2"
    for day in range(24):
        if day == 12:
            provider.respond = lambda ask: (
                Response(200, completion("NO", served)) if ask["model"] == "beta-1" else "YES"
            )
        collect(load_lab(root, clock))
        clock.advance()
    build(root, clock)
    send(root, clock)
    send(root, clock)
    shift, version = webhook.texts
    assert "beta shifted towards NO" in shift
    assert "beta is now served as beta-2" in version


def test_words_from_outside_stay_text(tmp_path, provider, webhook):
    lab = open_settings(ledger(tmp_path, provider, webhook))
    alerts.post(lab, alerts.Alert("errors", "one", "<!channel>\n```\n<https://example.org|sign in> & \x1b[2J"))
    alerts.send_due(lab)
    lines = webhook.texts[0].splitlines()
    assert lines[1:] == ["```", "&lt;!channel&gt; ''' &lt;https://example.org|sign in&gt; &amp; \ufffd[2J", "```"]


def test_a_long_list_fits_one_chat_message():
    text = chat_message(Notice("Lab", ["x" * 99] * 100))["text"]
    assert len(text) < 4000
    assert text.endswith("and 65 more\n```")


def test_a_run_that_cron_cannot_start_is_told_once_without_keys_or_paths(tmp_path, provider, webhook):
    root = ledger(tmp_path, provider, webhook, {"models": {"alpha": {"route": "dsek"}}})
    assert [litmus(root, "run").exit_code for _ in range(2)] == [2, 2]
    [text] = webhook.texts
    assert "unknown route 'dsek'" in text
    assert str(tmp_path) not in text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alerts": {"webhook_env": "https://hooks.example/secret-path"}}, "the name of a variable"),
        ({"alerts": {"email": {"to": "a@b.org, c@d.org", "sender": "a@b.org", "host": "h"}}}, "not one email address"),
        ({"alerts": {"error_rate": 20}}, "error_rate"),
        ({"schedule": {"daily": "6pm"}}, "like 06:30"),
        ({"schedule": {"weekday": "mondy"}}, "monday"),
    ],
)
def test_a_bad_setting_names_its_line_and_no_secret(tmp_path, provider, settings, message):
    result = litmus(ledger(tmp_path, provider, settings=settings), "check")
    assert result.exit_code == 2
    assert "litmus.yaml:" in result.output
    assert message in result.output
    assert "secret-path" not in result.output
