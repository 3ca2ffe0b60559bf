import pytest

from tests.site import awkward
from tests.site.reading import read_pages


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    return awkward.build_lab(tmp_path_factory.mktemp("awkward"))


@pytest.fixture(scope="session")
def site(lab):
    return lab / "site"


@pytest.fixture(scope="session")
def pages(site):
    return read_pages(site)
