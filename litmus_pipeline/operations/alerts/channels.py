"""Delivery by webhook and by email. No message from here holds the webhook's address or the password."""

import html
import logging
import smtplib
import ssl
from collections.abc import Callable, Iterable
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from itertools import accumulate
from urllib.parse import urlsplit

from litmus_pipeline.config.operations import Email
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations.alerts.notices import Notice
from litmus_pipeline.routes.base import RouteUnavailable

TIMEOUT_S = 15
CHAT_CHARACTERS = 3500  # Slack splits a message that is longer than 4,000
DISCORD_CHARACTERS = 1900  # it refuses more than 2,000
_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class Undelivered(Exception):
    pass


def by_webhook(lab: Lab, notice: Notice) -> None:
    import httpx

    from litmus_pipeline.routes.http import client_for

    alerts = lab.settings.alerts
    variable = alerts.webhook_env or ""
    address = _secret(lab, variable)
    logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs each request's address
    try:
        message = _MESSAGES[alerts.webhook_format or format_of(address)](notice)
        with client_for(address, TIMEOUT_S) as client:
            response = client.post(address, json=message)
    except RouteUnavailable as error:
        raise Undelivered(str(error)) from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, ValueError):
        raise Undelivered(f"{variable} does not hold a web address. It should begin with https://.") from None
    except httpx.HTTPError as error:
        raise Undelivered(f"the address in {variable} did not answer ({type(error).__name__}).") from None
    if not response.is_success:
        raise Undelivered(f"the address in {variable} answered with HTTP {response.status_code}.")


def format_of(address: str) -> str:
    """The form of message that a webhook takes, by its address."""
    parts = urlsplit(address)
    host = f".{parts.hostname}"
    if host.endswith((".discord.com", ".discordapp.com")) and not parts.path.rstrip("/").endswith("/slack"):
        return "discord"
    return "teams" if host.endswith((".logic.azure.com", ".powerplatform.com", ".webhook.office.com")) else "slack"


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    """The first lines that fit in `room` characters, and then how many do not."""
    lines = list(lines)
    fit = sum(used <= room for used in accumulate(len(line) + 1 for line in lines))
    return lines if fit == len(lines) else [*lines[:fit], f"and {len(lines) - fit:,} more"]


def chat_message(notice: Notice) -> dict[str, object]:
    """For Slack: escaped and in a code block, so that nothing in it can mention anyone or pass for a link."""
    shown = _fitting((html.escape(line.replace("`", "'"), quote=False) for line in notice.lines), CHAT_CHARACTERS)
    text = "\n".join([html.escape(notice.subject, quote=False), "```", *shown, "```"])
    return {"text": text, "unfurl_links": False, "unfurl_media": False}


def discord_message(notice: Notice) -> dict[str, object]:
    """All in a code block, with mentions off."""
    shown = _fitting((line.replace("`", "'") for line in [notice.subject, *notice.lines]), DISCORD_CHARACTERS)
    return {"content": "\n".join(["```", *shown, "```"]), "allowed_mentions": {"parse": []}}


def teams_message(notice: Notice) -> dict[str, object]:
    """An Adaptive Card of text runs, in which Markdown stays text."""
    runs = [{"text": notice.subject, "weight": "Bolder"}]
    runs += [{"text": line} for line in _fitting(notice.lines, CHAT_CHARACTERS)]
    body = [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", **run}]} for run in runs]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


_MESSAGES = {"slack": chat_message, "discord": discord_message, "teams": teams_message}


def by_email(lab: Lab, notice: Notice) -> None:
    email = lab.settings.alerts.email
    assert email
    password = _secret(lab, email.password_env) if email.password_env else None
    message = EmailMessage()
    message["Subject"], message["From"], message["To"] = notice.subject, email.sender, ", ".join(email.to)
    message["Date"] = format_datetime(lab.clock())
    message["Message-ID"] = make_msgid(domain=email.sender.rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content("\n\n".join(notice.lines), cte="quoted-printable")
    try:
        with _connect(email) as server:
            if email.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if password:
                server.login(email.user or email.sender, password)
            server.send_message(message)
    except smtplib.SMTPAuthenticationError:
        raise Undelivered(f"{email.host} refused the login. Check `user` and {email.password_env}.") from None
    except UnicodeError:
        raise Undelivered("the host, the login and the password must be plain ASCII.") from None
    except OSError as error:
        raise Undelivered(f"{email.host}: {str(error).rstrip('.')}.") from None


def _connect(email: Email) -> smtplib.SMTP:
    port, name = email.port or _PORTS[email.security], email.sender.rpartition("@")[2]
    if email.security == "tls":
        return smtplib.SMTP_SSL(email.host, port, name, timeout=TIMEOUT_S, context=ssl.create_default_context())
    return smtplib.SMTP(email.host, port, name, timeout=TIMEOUT_S)


def _secret(lab: Lab, variable: str) -> str:
    try:
        value = lab.secret(variable)
    except UnicodeError:
        raise Undelivered("the lab's .env is not saved as UTF-8.") from None
    if not value:
        raise Undelivered(f"{variable} is not set. Export it, or add the line {variable}=... to the lab's .env file.")
    return value


SENDERS: dict[str, Callable[[Lab, Notice], None]] = {"webhook": by_webhook, "email": by_email}
