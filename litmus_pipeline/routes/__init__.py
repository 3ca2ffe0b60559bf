"""The APIs that Litmus speaks. Each is imported when it is first needed."""

from functools import cache
from importlib import import_module

from litmus_pipeline.routes.reader import JsonApi

_MODULES = {
    "anthropic": "anthropic",
    "claude-code": "claude_code",
    "gemini": "gemini",
    "local": "local",
    "openai": "openai",
    "openrouter": "openrouter",
    "recorded": "recorded",
    "sandbox": "sandbox",
    "simulated": "simulated",
}


@cache
def api_named(name: str) -> JsonApi:
    api: JsonApi = import_module(f"{__name__}.{_MODULES[name]}").API
    return api
