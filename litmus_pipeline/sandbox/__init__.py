"""Where model code runs: under bubblewrap where that works, otherwise as WebAssembly. Never anywhere else."""

from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput
from litmus_pipeline.sandbox.bubblewrap import open_bubblewrap
from litmus_pipeline.sandbox.process import Sandbox, SandboxFault
from litmus_pipeline.sandbox.wasm import open_wasm

SANDBOX_NAMES = ("auto", "bubblewrap", "wasm")


def open_sandbox(name: str) -> Sandbox:
    """A sandbox that has just been seen to work. Raises `SandboxFault` if it cannot be had."""
    if name not in SANDBOX_NAMES:
        raise BadInput(f"LITMUS_SANDBOX names an unknown sandbox, {name!r}. {choices(name, SANDBOX_NAMES)}")
    if name != "wasm":
        try:
            return open_bubblewrap()
        except SandboxFault:
            if name == "bubblewrap":
                raise
    return open_wasm()
