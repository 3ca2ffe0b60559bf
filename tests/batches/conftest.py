import pytest

from tests.batches.dialects import DIALECTS
from tests.batches.stand_in import StandIn
from tests.batches.world import echo
from tests.support.labs import Calendar


@pytest.fixture(params=DIALECTS)
def server(request):
    """Its batches end only when the test says so. The lab shares its clock."""
    with StandIn(DIALECTS[request.param], echo, Calendar(), prompt=False) as stand_in:
        yield stand_in
