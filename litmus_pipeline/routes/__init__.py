"""The registry of protocols: the modules here, and those that others add under the entry point `litmus.routes`."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from litmus_pipeline.errors import BadInput
from litmus_pipeline.routes.api import Api

BUILT_IN = (
    *("openrouter", "openai", "openai-responses", "anthropic", "gemini", "claude-code", "local"),
    *("simulated", "recorded"),
)
_OWN = (*BUILT_IN, "sandbox")  # executions are recorded like calls, but no route may name the sandbox
_PLUGINS = entry_points(group="litmus.routes")
API_NAMES = (*BUILT_IN, *sorted(_PLUGINS.names - set(_OWN)))


class UnknownApi(BadInput, KeyError):
    """A record names a protocol whose package is not installed."""


@cache
def api_named(name: str) -> Api:
    """Each is imported when it is first needed."""
    if name in _OWN:
        own: Api = import_module(f"{__name__}.{name.replace('-', '_')}").API
        return own
    if name not in API_NAMES:
        raise UnknownApi(f"calls were made with `api: {name}`. Install the package that adds it.")
    plugin = _PLUGINS[name]
    try:
        api = plugin.load()
    except (ImportError, AttributeError) as error:
        raise BadInput(f"`api: {name}` could not be loaded from {plugin.value} ({error}). Reinstall it.") from error
    if not isinstance(api, Api):
        raise BadInput(f"`api: {name}` names {plugin.value}, which is not an instance of Api. Mend its entry point.")
    return api
