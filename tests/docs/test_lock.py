"""requirements.lock, which `make setup` installs from."""

import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.docs.pages import ROOT

LINES = (ROOT / "requirements.lock").read_text().splitlines()


def test_the_lock_names_no_index():
    assert [line for line in LINES if "://" in line or line.startswith("-") or "==" not in line] == []


def test_the_lock_satisfies_the_project():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    groups = [*settings["project"]["optional-dependencies"].values(), *settings["dependency-groups"].values()]
    pins = [(pin.name, next(iter(pin.specifier)).version) for pin in map(Requirement, LINES)]
    unmet = []
    for wanted in map(Requirement, settings["project"]["dependencies"] + [line for each in groups for line in each]):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        if not versions or not all(version in wanted.specifier for version in versions):
            unmet.append(str(wanted))
    assert unmet == [], "Run `make lock`."
