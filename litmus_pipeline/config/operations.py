"""The `schedule` and `alerts` settings of `litmus.yaml`. They are never published."""

import re
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.config.models import _is_variable
from litmus_pipeline.errors import BadSetting

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def _time_of_day(text: str) -> str:
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", text.strip())):
        raise ValueError(f"{text!r} is not a time of day. Write it in UTC on the 24-hour clock, like 06:30.")
    return f"{int(found[1]):02}:{found[2]}"


def _variable(name: str) -> str:
    if not _is_variable(name):  # the message leaves the value out, as it may be the secret
        raise ValueError(
            "this must be the name of a variable, not the secret itself. "
            "Put the secret in the lab's .env as NAME=..., and write that NAME here."
        )
    return name


def _address(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+@[A-Za-z0-9.-]+", text):
        raise ValueError(f"{text!r} is not one email address. Write it like lab@example.org, and several as a list.")
    return text


TimeOfDay = Annotated[str, AfterValidator(_time_of_day)]
Variable = Annotated[str, AfterValidator(_variable)]
Address = Annotated[str, AfterValidator(_address)]
_ONE_OR_MORE = BeforeValidator(lambda to: [to] if isinstance(to, str) else to, json_schema_input_type=str | list[str])


class Schedule(Settings):
    daily: TimeOfDay = "06:00"
    """When `litmus ui` starts the day's run, in UTC."""
    weekly: TimeOfDay = "07:00"
    """When it asks the archived questions, in UTC."""
    weekday: Weekday = "monday"
    """The day on which it does so."""

    @property
    def daily_cron(self) -> str:
        return f"{_minute_and_hour(self.daily)} * * *"

    @property
    def weekly_cron(self) -> str:
        return f"{_minute_and_hour(self.weekly)} * * {(get_args(Weekday).index(self.weekday) + 1) % 7}"


def _minute_and_hour(time: str) -> str:
    return f"{int(time[3:])} {int(time[:2])}"


class Email(Settings):
    to: Annotated[list[Address], _ONE_OR_MORE] = Field(min_length=1)
    """One address, or a list."""
    sender: Address
    """The address that alerts come from."""
    host: str = Field(pattern=r"^[^\s/]+$")
    """The SMTP server."""
    port: int | None = Field(default=None, ge=1, le=65535)
    """The default is 587, 465 or 25, by `security`."""
    security: Literal["starttls", "tls", "none"] = "starttls"
    """How the connection is encrypted."""
    user: str | None = None
    """The login, if it is not `sender`."""
    password_env: Variable | None = None
    """The variable that holds the password, in the environment or the lab's `.env`. Without it there is no login."""

    @model_validator(mode="after")
    def _login_makes_sense(self) -> Self:
        if self.user and not self.password_env:
            raise BadSetting("a login needs a password. Name its variable with `password_env`.", "user")
        if self.password_env and self.security == "none":
            raise BadSetting("the password would be sent unencrypted. Use `starttls` or `tls`.", "security")
        return self


class Alerts(Settings):
    webhook_env: Variable | None = None
    """The variable that holds a webhook's address, in the environment or the lab's `.env`."""
    webhook_format: Literal["slack", "discord", "teams"] | None = None
    """The form of the message. The default is Discord's or Teams' at their own addresses, and otherwise Slack's."""
    email: Email | None = None
    """Alerts by email, over SMTP."""
    error_rate: float = Field(default=0.2, ge=0, le=1)
    """Alert when more than this share of a model's calls in one run are errors."""

    @property
    def channels(self) -> list[str]:
        return [name for name, setting in (("webhook", self.webhook_env), ("email", self.email)) if setting]
