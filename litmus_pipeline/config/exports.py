"""The `exports` of `litmus.yaml`."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue, field_validator

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.errors import BadSetting

What = Literal["tables", "site"]

_PASSWORD = re.compile(r"://[^/@:]*:[^/]*@")


class Export(Settings):
    to: str = Field(min_length=1)
    """A folder, relative to the lab, or an fsspec address such as `s3://bucket/lab`."""
    what: What = "tables"
    """The downloads with their `datapackage.json`, or the whole site."""
    options: dict[str, JsonValue] = Field(default={})
    """Passed to fsspec, such as `endpoint_url`."""
    options_env: dict[str, str] = Field(default={})
    """Secret options, each with the name of the variable that holds it, in the environment or in `.env`."""

    @field_validator("to")
    @classmethod
    def _holds_no_password(cls, to: str) -> str:
        if _PASSWORD.search(to):
            raise ValueError("the address holds a password, and addresses are printed. Move it to `options_env`.")
        return to


def _apart(exports: list[Export]) -> list[Export]:
    places = [export.to.rstrip("/") for export in exports]
    for index, place in enumerate(places):
        if place in places[:index]:
            raise BadSetting(f"two exports go to {place!r}. Remove one; the site holds the tables too.", index, "to")
    return exports


Exports = Annotated[list[Export], AfterValidator(_apart)]
