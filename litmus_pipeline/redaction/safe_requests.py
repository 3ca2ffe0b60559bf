"""The fields of a request, `extra` ones included, that are known to be safe."""

from litmus_pipeline.redaction.sieve import (
    Rule,
    asked_model,
    count,
    each,
    either,
    fields,
    flag,
    matching,
    number,
    one_of,
    setting,
    text,
    whole,
)

_word = matching(r"[A-Za-z_]{1,32}")
_slugs = each(matching(r"(?!.*[ /]/)[A-Za-z0-9][\w ./-]{0,39}"))
_sha256 = matching(r"[0-9a-f]{64}")
_stops = either(setting, each(setting))
_thinking = fields(type=_word, budget_tokens=count, display=_word)

_CHAT: dict[str, Rule] = {
    "model": asked_model,
    "system": text,
    "messages": each(fields(role=one_of("system", "user", "assistant"), content=text)),
    **dict.fromkeys(("temperature", "max_tokens", "top_p", "top_k"), number),
}
_SAMPLING = ("seed", "min_p", "top_a", "frequency_penalty", "presence_penalty", "repetition_penalty", "repeat_penalty")

_openai = fields(
    **_CHAT,
    **dict.fromkeys((*_SAMPLING, "max_completion_tokens", "random_seed", "top_logprobs"), number),
    **dict.fromkeys(("logprobs", "enable_thinking", "include_reasoning", "think", "safe_prompt"), flag),
    **dict.fromkeys(("reasoning_effort", "reasoning_format", "verbosity"), _word),
    stop=_stops,
    thinking=_thinking,
    reasoning=fields(effort=_word, max_tokens=count, exclude=flag, enabled=flag),
    chat_template_kwargs=fields(enable_thinking=flag, thinking=flag),
    response_format=fields(type=_word, json_schema=fields(name=_word, strict=flag, schema=whole)),
    provider=fields(
        **dict.fromkeys(("only", "order", "ignore", "quantizations"), _slugs),
        allow_fallbacks=flag,
        require_parameters=flag,
        sort=_word,
    ),
)
_anthropic = fields(
    **_CHAT,
    stop_sequences=_stops,
    thinking=_thinking,
    output_config=fields(effort=_word, format=fields(type=_word, schema=whole)),
)
_content = fields(role=one_of("user", "model"), parts=each(fields(text=text)))
_gemini = fields(
    model=asked_model,
    systemInstruction=_content,
    contents=each(_content),
    safetySettings=each(fields(category=matching(r"HARM_CATEGORY_[A-Z_]+"), threshold=_word)),
    generationConfig=fields(
        **dict.fromkeys(("temperature", "maxOutputTokens", "topP", "topK", "seed"), number),
        **dict.fromkeys(("presencePenalty", "frequencyPenalty"), number),
        stopSequences=_stops,
        thinkingConfig=fields(thinkingLevel=_word, thinkingBudget=number, includeThoughts=flag),
        responseMimeType=one_of("application/json", "text/plain"),
        responseJsonSchema=whole,
    ),
)

REQUESTS: dict[str, Rule] = {
    "openai": _openai,
    "openrouter": _openai,
    "local": _openai,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "claude-code": fields(model=asked_model, system=text, prompt=text, max_tokens=count, effort=_word, schema=whole),
    "simulated": fields(**_CHAT),
    "recorded": fields(**_CHAT),
    "sandbox": fields(sandbox=matching(r"[\w. -]{1,40}"), code_sha256=_sha256, tests_sha256=_sha256, cpu_s=number),
}
