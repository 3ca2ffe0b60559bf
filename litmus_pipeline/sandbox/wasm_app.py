"""The program that is built into the WebAssembly sandbox, with `guest` beside it.

The build takes a snapshot after importing this module. The result has no files, so it holds only what is imported here.
"""

import contextlib
import importlib
import os
import pkgutil
import sys

# These open a window or a browser, print, or only add weight.
LEFT_OUT = {"antigravity", "ensurepip", "idlelib", "pydoc_data", "this", "tkinter", "turtle", "turtledemo", "venv"}


def _preload(name: str) -> None:
    with contextlib.suppress(Exception):  # not every module exists on this platform
        module = importlib.import_module(name)
        for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
            if inner.name != "__main__":
                _preload(f"{name}.{inner.name}")


for _name in sorted(sys.stdlib_module_names - LEFT_OUT):
    _preload(_name)

guest = importlib.import_module("guest")


class WitWorld:
    def judge(self, code: str, tests: str) -> str:
        os.environ.clear()
        return str(guest.judge(code, tests))
