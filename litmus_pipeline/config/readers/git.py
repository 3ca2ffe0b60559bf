"""One file of a git repository at a pinned commit. A commit never changes, so each file is fetched once."""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from litmus_pipeline.common.files import fingerprint, write_whole
from litmus_pipeline.config.readers.text import MAX_TEXT_BYTES, MB, decode, quoted
from litmus_pipeline.errors import BadSetting

DEADLINE_S = 120


def git_text(repository: str, commit: str, name: str, base: Path) -> str:
    """`repository` is an address, or a path from `base`."""
    if not re.fullmatch(r"[0-9a-fA-F]{40}", commit):
        raise BadSetting("the commit must be a full id of 40 characters. `git rev-parse HEAD` prints one.")
    if re.match(r"https?://[^/]*@", repository):
        raise BadSetting("the repository's address is published. Take the login out, and use git's credential helper.")
    source = repository if ":" in repository else str((base / repository).resolve())
    cached = user_cache_path("litmus") / "git" / fingerprint([commit.lower(), name])
    if not cached.is_file():
        write_whole(cached, _fetch(source, commit.lower(), name))
    return decode(cached.read_bytes(), Path(name))


def _fetch(source: str, commit: str, name: str) -> bytes:
    with TemporaryDirectory() as scratch:
        _git(scratch, "init", "--bare")
        fetch = _git(scratch, "fetch", "--depth=1", "--no-tags", "--end-of-options", source, commit)
        if fetch.returncode:
            cause = fetch.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise BadSetting(f"commit {commit[:12]} could not be fetched ({cause}). Check the repository and commit.")
        blob = f"{commit}:{name}"
        if _git(scratch, "cat-file", "-t", blob).stdout.strip() != b"blob":
            raise BadSetting(f"commit {commit[:12]} has no file {quoted(name)}. Give its path from the top folder.")
        if int(_git(scratch, "cat-file", "-s", blob).stdout) > MAX_TEXT_BYTES:
            raise BadSetting(f"{quoted(name)} is over the limit of {MAX_TEXT_BYTES // MB} MB. Name a shorter file.")
        return _git(scratch, "cat-file", "blob", blob).stdout


def _git(folder: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    # The list of protocols shuts out `ext::`, which runs a command.
    settings = {"GIT_DIR": folder, "GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
    try:
        return subprocess.run(
            ["git", *arguments],
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=DEADLINE_S,
            check=False,
        )
    except FileNotFoundError:
        raise BadSetting("reading from a repository needs git. Install it, or name a local file.") from None
    except subprocess.TimeoutExpired:
        raise BadSetting(f"git did not finish in {DEADLINE_S} s. Check the repository's address.") from None
