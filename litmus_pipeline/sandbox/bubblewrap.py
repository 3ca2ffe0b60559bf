"""The fast sandbox: this machine's Python in namespaces of its own, with only its libraries in view."""

import shutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from litmus_pipeline.sandbox.guest import FILE_BYTES
from litmus_pipeline.sandbox.process import Sandbox, SandboxFault
from litmus_pipeline.sandbox.seccomp import compile_filter

ISOLATION = (
    *("--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534", "--cap-drop", "ALL"),
    *("--hostname", "sandbox", "--die-with-parent", "--new-session", "--setenv", "PYTHONHASHSEED", "0"),
)
# No site-packages and no script folder on the path; unbuffered, so that output counts as it is printed.
PYTHON_FLAGS = ("-S", "-P", "-B", "-u", "-X", "utf8")


def open_bubblewrap() -> Sandbox:
    try:
        sandbox = Sandbox("bubblewrap", _command(), compile_filter())
        sandbox.prove()
    except SandboxFault as fault:
        raise SandboxFault(
            f"bubblewrap does not work here ({fault}). "
            "Install bubblewrap and libseccomp and allow user namespaces, or use the sandbox `wasm`."
        ) from None
    return sandbox


def _command() -> tuple[str, ...]:
    if not (bwrap := shutil.which("bwrap")):
        raise SandboxFault("`bwrap` is not on the PATH")
    python = str(Path(getattr(sys, "_base_executable", sys.executable)).resolve())
    return (
        *(bwrap, *ISOLATION, "--size", str(FILE_BYTES), "--tmpfs", "/tmp", "--chdir", "/tmp"),
        *_libraries(),
        *("--ro-bind", python, python, "--ro-bind", str(Path(__file__).with_name("guest.py")), "/guest.py"),
        *("--remount-ro", "/", python, *PYTHON_FLAGS, "/guest.py"),
    )


def _libraries() -> Iterator[str]:
    """The standard library and the shared libraries that it loads, read-only, with installed packages hidden."""
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    for folder in dict.fromkeys(("/usr/lib", "/usr/lib64", "/lib", "/lib64", str(standard.parent))):
        if Path(folder).is_symlink():
            yield from ("--symlink", str(Path(folder).readlink()), folder)
        elif Path(folder).is_dir():
            yield from ("--ro-bind", folder, folder)
    for packages in (standard / "site-packages", Path("/usr/lib/python3/dist-packages")):
        if packages.is_dir() and not packages.is_symlink():
            yield from ("--tmpfs", str(packages), "--remount-ro", str(packages))
