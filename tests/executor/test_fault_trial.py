import asyncio

import pytest
from msgspec.structs import replace

from benchmarks.fault_trial import FAULTS, Audit, Request, Trial
from tests.executor.world import COLLECT

pytestmark = pytest.mark.xdist_group("fault_trial")


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    trial = Trial(tmp_path_factory.mktemp("trial"), asks=400, kills=4, concurrency=8, deadline_s=1, command=COLLECT)
    asyncio.run(trial.run())
    return trial


def test_every_slot_is_settled_once_and_every_total_reconciles(trial):
    audit = Audit(trial)
    assert list(audit.faults()) == []
    figures = audit.figures()
    assert all(figures[f"fault: {fault}"] for fault in FAULTS)
    assert figures["slots marked resent"] > 0


def first(audit, test):
    return next(number for number, record in enumerate(audit.records) if test(record))


def test_the_audit_sees_a_call_paid_for_twice(trial):
    audit = Audit(trial)
    audit.log = [*audit.log, Request(len(audit.log), audit.log[-1].asked, audit.log[-1].life, "answer")]
    assert any("requests, but" in fault for fault in audit.faults())


def test_the_audit_sees_a_lost_reply(trial):
    audit = Audit(trial)
    del audit.records[first(audit, lambda record: record.outcome == "reply")]
    assert any("a request has no record" in fault for fault in audit.faults())


def test_the_audit_sees_a_resend_that_is_not_marked(trial):
    audit = Audit(trial)
    number = first(audit, lambda record: record.resent)
    audit.records[number] = replace(audit.records[number], resent=False)
    assert any("resent is False" in fault for fault in audit.faults())
