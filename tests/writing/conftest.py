import shutil

import pytest

from tests.writing import world


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    return world.written_lab(tmp_path_factory.mktemp("written") / "lab")


@pytest.fixture
def root(written, tmp_path):
    """A copy of the published lab, to change."""
    return shutil.copytree(written, tmp_path / "lab", symlinks=True)
