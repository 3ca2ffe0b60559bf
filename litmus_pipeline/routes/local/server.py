"""llama.cpp's own server, in this process and on loopback."""

import os
import secrets
from pathlib import Path

from litmus_pipeline.routes.base import RouteUnavailable

CONTEXT_TOKENS = 8192  # shared by the calls in flight
MOST_OUTPUT_TOKENS = 1536  # for an ask without a limit: a small model may never stop


class Server:
    """It stops when the last reference to it goes."""

    def __init__(self, weights: Path, slots: int) -> None:
        # OpenMP reads this as it loads. Threads that spin while they wait are many times slower on a busy machine.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        import xllamacpp

        self.key = secrets.token_hex(16)  # or any program or web page on this machine could use it
        params = xllamacpp.CommonParams()
        params.model.path = str(weights)
        params.model_alias = {weights.stem}
        params.hostnames = ["127.0.0.1"]
        params.api_keys = [self.key]
        params.ui = False
        params.verbosity = -1
        params.warmup = False
        params.n_ctx = CONTEXT_TOKENS
        params.n_predict = MOST_OUTPUT_TOKENS
        params.n_parallel = slots
        params.kv_unified = True
        params.cache_ram_mib = 0
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError as error:
            message = f"llama.cpp could not load {weights}. Check that it is a whole GGUF file and fits in memory."
            raise RouteUnavailable(message) from error
        self.url = f"{self._server.listening_address}/v1"


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)
