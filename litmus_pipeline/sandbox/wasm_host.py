"""A script that holds one WebAssembly instance: `wasm_host.py COMPILED`, or `wasm_host.py COMPILED SOURCE` to compile.

Model code runs inside the instance, which is given no folder, socket or variable. This process only carries the job in
and the result out.
"""

import ctypes
import runpy
import sys
from importlib.metadata import files
from pathlib import Path

from wasmtime import Config, Engine, Store, WasiConfig, WasmtimeError
from wasmtime.component import Component, Linker

STACK_BYTES = 6 * 1024**2  # CPython needs this much to reach its own recursion limit


def _engine() -> Engine:
    config = Config()
    config.max_wasm_stack = STACK_BYTES
    # The engine refuses a stack larger than its async one, 2 MiB. Only Wasmtime's C API has a setter for that.
    (library,) = (file.locate() for file in files("wasmtime") or () if file.suffix in (".so", ".dylib"))
    ctypes.CDLL(str(library)).wasmtime_config_async_stack_size_set(config.ptr(), ctypes.c_size_t(STACK_BYTES))
    return Engine(config)


def compile_component(compiled: str, source: str) -> None:
    engine = _engine()
    Path(compiled).write_bytes(Component.from_file(engine, source).serialize())


def serve(compiled: str) -> None:
    guest = runpy.run_path(str(Path(__file__).with_name("guest.py")))
    engine = _engine()
    wasi = WasiConfig()
    wasi.inherit_stdout()
    wasi.inherit_stderr()
    store = Store(engine)
    store.set_wasi(wasi)
    store.set_limits(memory_size=guest["MEMORY_BYTES"])
    linker = Linker(engine)
    linker.add_wasip2()
    function = linker.instantiate(store, Component.deserialize_file(engine, compiled)).get_func(store, "judge")
    assert function is not None

    def judge(code: str, tests: str) -> str:
        try:
            return str(function(store, code, tests))
        except WasmtimeError as error:
            print(error, file=sys.stderr)
            return "exit" if "exit status" in str(error) else "crash"

    guest["serve"](judge, {})


if __name__ == "__main__":
    if len(sys.argv) == 3:
        compile_component(sys.argv[1], sys.argv[2])
    else:
        serve(sys.argv[1])
