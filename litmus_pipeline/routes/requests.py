"""Parts of a request that several APIs share."""

from collections.abc import Callable
from typing import Any

from litmus_pipeline.config.models import Member
from litmus_pipeline.record.pictures import marker, media_type
from litmus_pipeline.record.types import Ask, Json, Message

# Strict modes reject these. Kinds check each reply against the whole schema anyway.
_BOUNDS = frozenset({"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "$schema"})


def without_unset(**fields: Any) -> Json:
    """The fields that have a value: a setting that is left out is not sent."""
    return {name: value for name, value in fields.items() if value is not None and value != {}}


def data_url(picture: str) -> str:
    return f"data:{media_type(picture)};base64,{marker(picture)}"


def _chat_picture(picture: str) -> Json:
    return {"type": "image_url", "image_url": {"url": data_url(picture)}}


def turns(ask: Ask, picture_part: Callable[[str], Json] = _chat_picture, text_type: str = "text") -> list[Json]:
    """A message's content is its text, or else a list of its pictures and then its text."""

    def content(message: Message) -> str | list[Json]:
        if not message.pictures:
            return message.content
        return [*map(picture_part, message.pictures), {"type": text_type, "text": message.content}]

    return [{"role": message.role, "content": content(message)} for message in ask.messages]


def merged(body: Json, extra: Json) -> Json:
    """`extra` laid over `body`, object by object."""
    result = dict(body)
    for name, value in extra.items():
        below = result.get(name)
        result[name] = merged(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return result


def schema_for(model: Member, ask: Ask) -> Json | None:
    """The ask's schema in the subset that providers enforce, if this model is to get one."""
    return _portable(ask.schema) if ask.schema and model.structured_output else None


def _portable(schema: Json) -> Json:
    result = {name: value for name, value in schema.items() if name not in _BOUNDS}
    if "properties" in result:
        result["properties"] = {name: _portable(part) for name, part in result["properties"].items()}
        result["additionalProperties"] = False
    if isinstance(result.get("items"), dict):
        result["items"] = _portable(result["items"])
    return result


def requires_all(schema: Json) -> bool:
    """Whether no property is optional, as OpenAI's strict mode demands."""
    properties = schema.get("properties", {})
    parts = [*properties.values(), *([schema["items"]] if isinstance(schema.get("items"), dict) else [])]
    return set(properties) == set(schema.get("required", ())) and all(map(requires_all, parts))
