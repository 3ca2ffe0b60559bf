"""Parts of an allow-list that several chat protocols share."""

from litmus_pipeline.redaction import allow

WORD = allow.matching(r"[A-Za-z_]{1,32}")
STOP_SEQUENCES = allow.either(allow.setting, allow.list_of(allow.setting))
THINKING = allow.fields(type=WORD, budget_tokens=allow.count, display=WORD)
TOOLS = allow.list_of(
    allow.fields(
        type=allow.matching(r"[\w:]{1,40}"),
        name=WORD,
        max_uses=allow.count,
        parameters=allow.counts("max_uses", "max_results", "max_characters", engine=WORD),
    )
)
CITATION = allow.fields(type=WORD, url=allow.text, title=allow.text)  # an excerpt belongs to the cited site
# A picture's marker is part of the prompt, and is withheld with it.
_PART = allow.fields(
    type=WORD,
    text=allow.text,
    image_url=allow.fields(url=allow.text),
    source=allow.fields(type=allow.one_of("base64"), media_type=allow.matching(r"image/\w+"), data=allow.text),
)


def messages(part: allow.Rule) -> allow.Rule:
    """Messages whose content is a text, or a list of such parts."""
    content = allow.either(allow.text, allow.list_of(part))
    return allow.list_of(allow.fields(role=allow.one_of("system", "user", "assistant"), content=content))


REQUEST: dict[str, allow.Rule] = {
    "model": allow.asked_model,
    "system": allow.text,
    "messages": messages(_PART),
    "tools": TOOLS,
    **dict.fromkeys(("temperature", "max_tokens", "top_p", "top_k"), allow.number),
}

ROLE = allow.one_of("assistant", "model")
_TEXT = {"text": allow.fields(type=allow.one_of("text"), text=allow.text, citations=allow.citations(CITATION))}
_THOUGHT = allow.fields(
    type=allow.one_of("thinking"), thinking=allow.either(allow.text, allow.list_of(allow.by_type(_TEXT)))
)
_SEARCH = allow.fields(type=WORD)  # only that it happened here, which parts the text before it from the text after
BLOCKS = allow.list_of(allow.by_type({**_TEXT, "thinking": _THOUGHT, "server_tool_use": _SEARCH}))
