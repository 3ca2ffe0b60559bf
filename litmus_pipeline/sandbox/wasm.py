"""The sandbox that needs only pip: CPython compiled to WebAssembly, built once for each user."""

import platform
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.common.terminal import say
from litmus_pipeline.sandbox.process import Sandbox, SandboxFault

HERE = Path(__file__).parent
BUILT_IN = ("guest.py", "wasm_app.py")
HOST = (sys.executable, "-I", str(HERE / "wasm_host.py"))
WORLD = "package litmus:sandbox;\nworld sandbox { export judge: func(code: string, tests: string) -> string; }\n"
COMPONENTIZE = (sys.executable, "-I", "-c", "import componentize_py; componentize_py.script()")


def open_wasm() -> Sandbox:
    compiled = user_cache_path("litmus") / "sandbox" / f"python-{_build_key()}.cwasm"
    try:
        compiled.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(compiled.with_name("build.lock")):
            if not compiled.exists():
                say("Building the WebAssembly sandbox. This takes about a minute, once.")
                _build(compiled)
        sandbox = Sandbox("wasm", (*HOST, str(compiled)))
        sandbox.prove()
    except (OSError, SandboxFault) as fault:
        raise SandboxFault(
            f"the WebAssembly sandbox does not work here ({fault}). "
            f"Delete {compiled.parent} to have it built again, or install bubblewrap."
        ) from None
    return sandbox


def _build_key() -> str:
    sources = [(HERE / name).read_text(encoding="utf-8") for name in (*BUILT_IN, "wasm_host.py")]
    return fingerprint([sources, WORLD, version("wasmtime"), version("componentize-py"), platform.machine()])[:16]


def _build(compiled: Path) -> None:
    with tempfile.TemporaryDirectory(dir=compiled.parent) as name:
        folder = Path(name)
        for source in BUILT_IN:
            shutil.copy(HERE / source, folder)
        (folder / "world.wit").write_text(WORLD, encoding="utf-8")
        # componentize-py searches the site-packages of VIRTUAL_ENV; an empty one keeps the host's packages out.
        (folder / "lib" / "site-packages").mkdir(parents=True)
        _step(folder, *COMPONENTIZE, "--wit-path", "world.wit", "componentize", "wasm_app", "--output", "python.wasm")
        _step(folder, *HOST, "python.cwasm", "python.wasm")
        (folder / "python.cwasm").replace(compiled)


def _step(folder: Path, *command: str) -> None:
    environment = {"VIRTUAL_ENV": str(folder), "TMPDIR": str(folder)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SandboxFault(f"its build ended with status {done.returncode}: {done.stderr.strip()[-500:]}")
