"""A made-up response of each shape, and ways to change it at any place."""

from tests.support.provider import completion

WORDS = "The model wrote this."
_ANTHROPIC_USAGE = {"input_tokens": 3, "cache_read_input_tokens": 20, "output_tokens": 5, "inference_geo": "us"}
_THOUGHT_AND_TEXT = [{"type": "thinking", "thinking": WORDS, "signature": "c2ln"}, {"type": "text", "text": WORDS}]
_RESULT = {
    "type": "result",
    "subtype": "success",
    "is_error": False,
    "result": WORDS,
    "stop_reason": "end_turn",
    "session_id": "s-1",
    "total_cost_usd": 0.5,
    "usage": _ANTHROPIC_USAGE,
    "modelUsage": {"m-1": {"outputTokens": 5, "costUSD": 0.4}, "side": {"outputTokens": 9}},
}
_ERROR = {"code": 429, "message": "Slow down.", "metadata": {"raw": "Busy.", "previous_errors": [{"message": "x"}]}}
_SOURCE = {"url": WORDS, "title": WORDS}

SAMPLES = {
    "openai": ("openai", 200, {**completion(WORDS, "m-1"), "id": "c-1", "system_fingerprint": "fp_0123456789"}),
    "openai blocks": ("openai", 200, completion(_THOUGHT_AND_TEXT, "m-1")),
    "openai 429": ("openai", 429, {"error": _ERROR}),
    "openrouter": (
        "openrouter",
        200,
        {
            "model": "m-1",
            "provider": "Groq",
            "choices": [
                {
                    "finish_reason": "stop",
                    "native_finish_reason": "end_turn",
                    "message": {"role": "assistant", "content": WORDS, "reasoning": WORDS},
                }
            ],
            "usage": {
                "prompt_tokens": 8,
                "completion_tokens": 5,
                "completion_tokens_details": {"reasoning_tokens": 2},
                "cost": 0.25,
                "is_byok": True,
                "cost_details": {"upstream_inference_cost": 0.5},
            },
        },
    ),
    "openrouter error in 200": (
        "openrouter",
        200,
        {"user_id": "u-1", "choices": [{"finish_reason": "error", "message": {"content": "Ha"}, "error": _ERROR}]},
    ),
    "anthropic": (
        "anthropic",
        200,
        {"type": "message", "model": "m-1", "content": _THOUGHT_AND_TEXT, "stop_reason": "end_turn"}
        | {"usage": _ANTHROPIC_USAGE},
    ),
    "anthropic paused": (
        "anthropic",
        200,
        {
            "content": [{"type": "text", "text": WORDS, "citations": [_SOURCE | {"cited_text": "An excerpt."}]}],
            "stop_reason": "end_turn",
            "usage": _ANTHROPIC_USAGE,
            "litmus_paused": {
                "content": [{"type": "server_tool_use", "id": "s-1"}],
                "usage": {"input_tokens": 3, "server_tool_use": {"web_search_requests": 1}},
            },
        },
    ),
    "openai-responses": (
        "openai-responses",
        200,
        {
            "id": "r-1",
            "model": "m-1",
            "status": "completed",
            "output": [
                {"type": "web_search_call", "id": "s-1"},
                {"type": "message", "content": [{"type": "output_text", "text": WORDS, "annotations": [_SOURCE]}]},
            ],
            "usage": {"input_tokens": 8, "output_tokens": 5},
        },
    ),
    "anthropic 529": ("anthropic", 529, {"type": "error", "error": {"message": "Busy."}, "request_id": "r-1"}),
    "gemini": (
        "gemini",
        200,
        {
            "modelVersion": "m-1",
            "responseId": "r-1",
            "candidates": [
                {"finishReason": "STOP", "content": {"parts": [{"text": WORDS, "thought": True}, {"text": WORDS}]}}
            ],
            "usageMetadata": {"promptTokenCount": 8, "candidatesTokenCount": 5, "thoughtsTokenCount": 2},
        },
    ),
    "claude-code": (
        "claude-code",
        0,
        [
            {"type": "system", "subtype": "init", "cwd": "/srv/empty", "plugins": [{"path": "/srv/plugin"}]},
            {"type": "assistant", "message": {"model": "m-1", "content": _THOUGHT_AND_TEXT}},
            {"type": "rate_limit_event", "rate_limit_info": {"status": "allowed_warning", "utilization": 0.9}},
            _RESULT,
        ],
    ),
    "claude-code failure": ("claude-code", 1, {**_RESULT, "is_error": True, "result": "API Error: 500"}),
    "recorded": ("recorded", None, {"text": WORDS, "served_model": "m-1", "cost_usd": 0.5, "output_tokens": 5}),
    "recorded error": ("recorded", None, {"text": "Timed out.", "error": "Timed out."}),
}


def places(value, path=()):
    """The path of every value in a JSON value, its own included."""
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [path, *(place for key, each in inside for place in places(each, (*path, key)))]


def changed(value, path, change):
    if not path:
        return change(value)
    copy = value.copy()
    copy[path[0]] = changed(value[path[0]], path[1:], change)
    return copy
