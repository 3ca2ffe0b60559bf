"""Parts of an allow-list that several chat protocols share."""

from litmus_pipeline.redaction import allow

WORD = allow.matching(r"[A-Za-z_]{1,32}")
STOP_SEQUENCES = allow.either(allow.setting, allow.list_of(allow.setting))
THINKING = allow.fields(type=WORD, budget_tokens=allow.count, display=WORD)
REQUEST: dict[str, allow.Rule] = {
    "model": allow.asked_model,
    "system": allow.text,
    "messages": allow.list_of(allow.fields(role=allow.one_of("system", "user", "assistant"), content=allow.text)),
    **dict.fromkeys(("temperature", "max_tokens", "top_p", "top_k"), allow.number),
}

ROLE = allow.one_of("assistant", "model")
_TEXT = {"text": allow.fields(type=allow.one_of("text"), text=allow.text)}
_THOUGHT = allow.fields(
    type=allow.one_of("thinking"), thinking=allow.either(allow.text, allow.list_of(allow.by_type(_TEXT)))
)
BLOCKS = allow.list_of(allow.by_type({**_TEXT, "thinking": _THOUGHT}))
