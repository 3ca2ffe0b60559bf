"""The settings with which a lab makes the site its own."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.errors import BadSetting

_CREATIVE_COMMONS = "https://creativecommons.org"
_ADDRESSES = {
    "CC0 1.0": f"{_CREATIVE_COMMONS}/publicdomain/zero/1.0/",
    **{
        f"CC {terms} 4.0": f"{_CREATIVE_COMMONS}/licenses/{terms.lower()}/4.0/"
        for terms in ("BY", "BY-SA", "BY-ND", "BY-NC", "BY-NC-SA", "BY-NC-ND")
    },
}


class Licence(Settings):
    name: str = Field(min_length=1)
    """As readers see it."""
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """Where its terms are."""


def _from_name(value: object) -> object:
    if not isinstance(value, str):
        return value
    known = (url for name, url in _ADDRESSES.items() if name.replace("-", " ") == value.upper().replace("-", " "))
    return {"name": value, "url": next(known, None)}


NamedLicence = Annotated[Licence, BeforeValidator(_from_name, json_schema_input_type=str | Licence)]
"""A `Licence` that may also be given as a bare name."""


def _colour(value: object) -> object:
    if not isinstance(value, str) or not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", value):
        raise BadSetting('this is not a colour. Write it in quotation marks, as in "#0b6e4f".')
    return (value if len(value) == len("#rrggbb") else "#" + "".join(digit * 2 for digit in value[1:])).lower()


# YAML takes a colour without quotation marks for a comment, so an empty value is refused too.
Colour = Annotated[str | None, BeforeValidator(_colour)]
