"""Small chat models on this machine, served by llama.cpp. They need no key and cost nothing."""

from litmus_pipeline.routes.local.api import Local
from litmus_pipeline.routes.local.weights import fetch

__all__ = ["API", "fetch"]

API = Local()
