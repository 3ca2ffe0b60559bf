"""Litmus's libraries: turning their telemetry off, and how to install the optional ones."""

import json
import os
import shlex
from importlib.metadata import distribution
from urllib.parse import urlsplit
from urllib.request import url2pathname

NAME = "litmus-pipeline"


def turn_off_telemetry() -> None:
    os.environ.update(DO_NOT_TRACK="1", DAGSTER_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


def install_hint(extra: str) -> str:
    """A pip command that adds `extra`, from the folder, wheel or repository that this copy was installed from.

    The project is on no package index, so its bare name will not do.
    """
    return command_for(extra, distribution(NAME).read_text("direct_url.json"))


def command_for(extra: str, direct_url: str | None) -> str:
    """The command for a package whose installer noted its origin as `direct_url` (PEP 610)."""
    origin = json.loads(direct_url or "{}")
    if vcs := origin.get("vcs_info"):
        return shlex.join(["pip", "install", f"{NAME}[{extra}] @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"])
    if not (url := origin.get("url")):
        return f"pip install '.[{extra}]'"
    if urlsplit(url).scheme != "file":
        return shlex.join(["pip", "install", f"{NAME}[{extra}] @ {url}"])
    editable = ["--editable"] if origin.get("dir_info", {}).get("editable") else []
    return shlex.join(["pip", "install", *editable, f"{url2pathname(urlsplit(url).path)}[{extra}]"])
