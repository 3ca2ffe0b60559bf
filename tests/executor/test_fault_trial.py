import asyncio

import pytest
from msgspec.structs import replace

from benchmarks.fault_trial import FAULTS, Audit, Outage, Request, Trial
from tests.executor.world import CANARY, COLLECT

pytestmark = [pytest.mark.xdist_group("fault_trial"), pytest.mark.slow]


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    outages = [Outage("HTML under 200", 1), Outage("refused", 1)]
    size = {"asks": 400, "kills": 4, "concurrency": 8, "deadline_s": 1, "outages": outages, "late_s": 0.5}
    trial = Trial(tmp_path_factory.mktemp("trial"), command=COLLECT, **size)
    asyncio.run(trial.run())
    return trial


def test_every_slot_has_one_reply_and_every_total_reconciles(trial):
    audit = Audit(trial)
    assert list(audit.faults()) == []
    figures = audit.figures()
    assert all(figures[f"fault: {fault}"] for fault in FAULTS)
    assert figures["slots marked resent"] > 0
    assert figures["requests during outages"] > 0 < figures["connections refused"]


def first(audit, test):
    return next(number for number, record in enumerate(audit.records) if test(record))


def test_the_audit_sees_a_call_paid_for_twice(trial):
    audit = Audit(trial)
    last = next(request for request in reversed(audit.log) if request.asked[1] != CANARY)
    audit.log = [*audit.log, Request(len(audit.log), last.asked, last.life, "answer")]
    assert any("requests, but" in fault for fault in audit.faults())


def test_the_audit_sees_an_error_that_is_left(trial):
    audit = Audit(trial)
    number = first(audit, lambda record: record.outcome == "reply")
    audit.records[number] = replace(audit.records[number], outcome="error")
    assert any("399 have 399 replies" in fault for fault in audit.faults())


def test_the_audit_sees_a_lost_reply(trial):
    audit = Audit(trial)
    del audit.records[first(audit, lambda record: record.outcome == "reply")]
    assert any("a request has no record" in fault for fault in audit.faults())


def test_the_audit_sees_a_resend_that_is_not_marked(trial):
    audit = Audit(trial)
    number = first(audit, lambda record: record.resent)
    audit.records[number] = replace(audit.records[number], resent=False)
    assert any("resent is False" in fault for fault in audit.faults())
