"""The fields of a response that are known to be safe. Only the model's own words may be free text."""

from litmus_pipeline.redaction.sieve import (
    Rule,
    by_type,
    cost,
    count,
    each,
    either,
    fields,
    flag,
    matching,
    one_of,
    served_model,
    text,
)
from litmus_pipeline.routes.gemini import BLOCKED, CUT_OFF
from litmus_pipeline.routes.sandbox import FAILURE_CLASS

_HOSTS = """
    AI21|AionLabs|Alibaba|Amazon Bedrock|Anthropic|AtlasCloud|Azure|BaseTen|Cerebras|Chutes|Cloudflare|Cohere|Crusoe|
    DeepInfra|DeepSeek|Featherless|Fireworks|Friendli|GMICloud|Google|Google AI Studio|Google Vertex|Groq|Hyperbolic|
    Inception|Inflection|Lambda|Liquid|Meta|Minimax|Mistral|Moonshot AI|Nebius|Novita|Nvidia|OpenAI|Parasail|Perplexity|
    Phala|SambaNova|SiliconFlow|Together|Venice|WandB|xAI|Z.AI
"""
_STOPS = ("end_turn", "stop_sequence", "max_tokens", "model_context_window_exceeded", "refusal", "tool_use")
_FINISHES = ("stop", "length", "model_length", "content_filter", "tool_calls", "error", "insufficient_system_resource")

_version = matching(r"\d{1,4}\.\d{1,4}\.\d{1,4}")
_role = one_of("assistant", "model")
_text_block = fields(type=one_of("text"), text=text)
_thinking_block = fields(type=one_of("thinking"), thinking=either(text, each(by_type({"text": _text_block}))))
_blocks = each(by_type({"text": _text_block, "thinking": _thinking_block}))


def _counts(*names: str, **more: Rule) -> Rule:
    return fields(**dict.fromkeys(names, count), **more)


_openai = fields(
    object=one_of("chat.completion"),
    model=served_model,
    provider=one_of(*(host.strip() for host in _HOSTS.split("|"))),
    system_fingerprint=matching(r"fp_([0-9a-f]{10}|ollama)|b\d{1,6}-[0-9a-f]{7,9}"),
    choices=each(
        fields(
            index=count,
            finish_reason=one_of(*_FINISHES),
            native_finish_reason=one_of(*_FINISHES, *_STOPS, *CUT_OFF, *BLOCKED, "STOP", "completed"),
            message=fields(
                role=_role, content=either(text, _blocks), refusal=text, reasoning=text, reasoning_content=text
            ),
        )
    ),
    usage=_counts(
        "prompt_tokens",
        "completion_tokens",
        "total_tokens",
        "prompt_cache_hit_tokens",
        "prompt_cache_miss_tokens",
        prompt_tokens_details=_counts("cached_tokens", "cache_write_tokens", "audio_tokens"),
        completion_tokens_details=_counts("reasoning_tokens", "audio_tokens"),
        cost=cost,
    ),
)

_stop_reason = one_of(*_STOPS, "pause_turn", "schema_enforcement_failed")
_anthropic_usage = _counts(
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    cache_creation=_counts("ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"),
    output_tokens_details=_counts("thinking_tokens"),
)
_anthropic = fields(
    type=one_of("message", "error"),
    model=served_model,
    role=_role,
    content=_blocks,
    stop_reason=_stop_reason,
    usage=_anthropic_usage,
)

_claude_code = fields(
    type=one_of("result"),
    subtype=one_of("success", "error_max_turns", "error_during_execution", "error_max_structured_output_retries"),
    is_error=flag,
    model=served_model,
    result=text,
    thinking=text,
    stop_reason=_stop_reason,
    usage=_anthropic_usage,
    **dict.fromkeys(("num_turns", "duration_ms", "duration_api_ms", "api_error_status"), count),
)

_gemini = fields(
    modelVersion=served_model,
    candidates=each(
        fields(
            index=count,
            finishReason=one_of("STOP", *CUT_OFF, *BLOCKED),
            content=fields(role=_role, parts=each(fields(text=text, thought=flag))),
        )
    ),
    promptFeedback=fields(blockReason=one_of(*BLOCKED)),
    usageMetadata=_counts(
        "promptTokenCount", "candidatesTokenCount", "thoughtsTokenCount", "cachedContentTokenCount", "totalTokenCount"
    ),
)

_recorded = _counts(
    "input_tokens",
    "output_tokens",
    "reasoning_tokens",
    text=text,
    served_model=served_model,
    cost_usd=cost,
    truncated=flag,
    simulated=flag,
)

BODIES: dict[str, Rule] = {
    "openai": _openai,
    "openrouter": _openai,
    "local": _openai,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "claude-code": _claude_code,
    "simulated": _recorded,
    "recorded": _recorded,
    "sandbox": fields(verdict=one_of("pass", "fail"), failure=matching(FAILURE_CLASS.pattern)),
}

HEADERS = fields(
    **{
        "content-type": matching(r"(?i)(application/json|text/(html|plain))(; ?charset=utf-8)?"),
        "claude-code-version": _version,
    }
)
