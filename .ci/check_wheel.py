"""Build wheels from the sdist, a zip and a git URL. Install one, and use it as a user who cannot write to it.

Run by root, the command runs as `nobody`, so it uses the system's Python and not one in root's home.
"""

import json
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import httpx

ROOT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]
PACKAGE = "litmus_pipeline"
TOP_FOLDERS = ("assets", "resources", "dbt")
AS_ROOT = os.geteuid() == 0


def repository_files(*folders: str) -> list[str]:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *folders]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    if links := [name for name in names if (ROOT / name).is_symlink()]:
        sys.exit(f"A zip of the repository cannot hold these symbolic links: {links}.")
    return [name for name in names if (ROOT / name).is_file()]


def sources(scratch: Path) -> dict[str, str]:
    """The checkout as it stands, in each form that a user can install it from."""
    copy = scratch / "litmus-main"
    for name in repository_files():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    zipped = shutil.make_archive(str(copy), "zip", scratch, copy.name)
    git = ["git", "-C", str(copy), "-c", "user.name=Litmus", "-c", "user.email=litmus@example.org"]
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "A copy"]):
        subprocess.run([*git, *command], check=True)
    subprocess.run([*UV, "build", "--sdist", "--python", sys.executable, "--out-dir", scratch, copy], check=True)
    (sdist,) = scratch.glob("*.tar.gz")
    return {"sdist": str(sdist), "git": f"git+{copy.as_uri()}", "zip": zipped}


def build(source: str, folder: Path) -> Path:
    """The wheel that pip builds, and would install, when it is given this source."""
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-cache-dir", "--wheel-dir", folder, source], check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def check_contents(wheel: Path) -> None:
    expected = {f"{PACKAGE}/{name.removeprefix(f'{PACKAGE}/')}" for name in repository_files(PACKAGE, *TOP_FOLDERS)}
    with zipfile.ZipFile(wheel) as archive:
        metadata = {name for name in archive.namelist() if ".dist-info/" in name}
        found = set(archive.namelist()) - metadata
    if found != expected:
        sys.exit(f"The wheel lacks {sorted(expected - found)}, and should not hold {sorted(found - expected)}.")
    if not any(name.endswith("/LICENSE") for name in metadata):
        sys.exit("The wheel has no licence.")


def install(requirement: str, scratch: Path) -> Path:
    """With no extra and no development tool, so that an undeclared import fails."""
    venv = scratch / "venv"
    subprocess.run([*UV, "venv", "--python", "/usr/bin/python3" if AS_ROOT else sys.executable, venv], check=True)
    pinned = ["--constraint", ROOT / "requirements.lock"]
    subprocess.run([*UV, "pip", "install", "--python", venv, *pinned, requirement], cwd=scratch, check=True)
    (package,) = venv.glob(f"lib/*/site-packages/{PACKAGE}")
    subprocess.run(["chmod", "-R", "a-w", package], check=True)
    return venv / "bin" / "litmus"


def newcomer(scratch: Path) -> dict[str, Any]:
    """Arguments for `subprocess`: an empty home and a bare environment."""
    (home := scratch / "home").mkdir()
    # Only the modules that are used get compiled, which is much cheaper than compiling at install.
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "PYTHONPYCACHEPREFIX": str(home / ".bytecode")}
    if not AS_ROOT:
        return {"cwd": home, "env": environment}
    nobody = pwd.getpwnam("nobody")
    scratch.chmod(0o755)
    os.chown(home, nobody.pw_uid, nobody.pw_gid)
    return {"cwd": home, "env": environment, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def use(litmus: Path, user: dict[str, Any]) -> None:
    subprocess.run([litmus, "demo", "lab", "--offline"], check=True, **user)
    with subprocess.Popen(
        [litmus, "ui", "--lab", "lab", "--port", "0"], stdout=subprocess.PIPE, text=True, **user
    ) as ui:
        try:
            said = (re.search(r"Dagster is at (http://127\.0\.0\.1:\d+)", line) for line in ui.stdout or ())
            address = next(filter(None, said))[1]
            query = {"query": "{ assetNodes { assetKey { path } } }"}
            assets = httpx.post(f"{address}/graphql", json=query, timeout=600, trust_env=False).json()
            httpx.get(address, timeout=600, trust_env=False).raise_for_status()
        finally:
            ui.terminate()
    if ui.returncode or not all(f'["{name}"]' in json.dumps(assets) for name in ("raw_asks", "answers", "site")):
        sys.exit(f"`litmus ui` ended with status {ui.returncode}, and listed {assets}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        wheels = {name: build(source, Path(folder, name)) for name, source in sources(Path(folder)).items()}
        for wheel in wheels.values():
            check_contents(wheel)
        use(install(str(wheels["zip"]), Path(folder)), newcomer(Path(folder)))
    print("The sdist, a git URL and a zip each give a wheel with every file. The zip's runs the demo and the UI.")
