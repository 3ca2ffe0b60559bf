"""A ledger published under earlier rules, and then under today's."""

from datetime import UTC, date, datetime, timedelta

import pytest

from litmus_pipeline.collecting.importing import import_files, intake
from litmus_pipeline.kinds.ledger.kind import LedgerKind
from litmus_pipeline.operations.alerts.conditions import in_the_record
from litmus_pipeline.publishing import rereading
from litmus_pipeline.reading import ParsedAnswer
from litmus_pipeline.record.events import Reread
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.support.labs import Calendar, build, make_lab, table

pytestmark = [pytest.mark.xdist_group("upgrading"), pytest.mark.slow]

CLOCK = Calendar(datetime(2026, 6, 1, tzinfo=UTC))
# What the model said to each question in the first 20 days, the next 20, and 20 more that come with the upgrade.
SAID = {"undone": ("YES", "YES!", "YES"), "found": ("YES!", "NO!", "NO"), "news": ("NO", "NO", "YES")}


def take_in(root, *spells):
    rows = [
        f"{item},m,{texts[spell]},{date(2026, 1, 1) + timedelta(days=20 * spell + day)}\n"
        for item, texts in SAID.items()
        for spell in spells
        for day in range(20)
    ]
    (root / "replies.csv").write_text("".join(["item,model,text,asked_at\n", *rows]))
    import_files(load_lab(root, CLOCK), "daily", root / "replies.csv")


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    settings = {"routes": {"past": {"api": "recorded"}}, "models": {"m": {"route": "past"}}}
    study = {"kind": "ledger", "models": ["m"], "questions": [{"id": item, "text": f"{item}?"} for item in SAID]}
    root = make_lab(tmp_path_factory.mktemp("upgrade"), settings, {"daily": study})
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr(
            LedgerKind,
            "read",
            lambda _, study, call: ParsedAnswer(*(("OTHER", "unreadable") if "!" in call.text else (call.text,))),
        )
        earlier.setattr("litmus_pipeline.common.cache.code_fingerprint", lambda: "earlier")
        for module in (intake, rereading):
            earlier.setattr(module, "RULES_VERSION", 1)
        take_in(root, 0, 1)
        build(root, CLOCK, ask=False)
    assert [row["item"] for row in table(root, "daily", "shifts")] == ["undone"]
    log = load_lab(root, CLOCK).archive.log
    take_in(root, 2)
    return build(root, CLOCK, ask=False), log.head, len(log.entries)


def test_the_site_says_how_many_readings_changed(upgraded):
    page = (upgraded[0] / "site" / "studies" / "daily" / "index.html").read_text()
    assert "under version 3 of the reading rules, in place of version 1" in page
    assert "60 of the 120 readings on the site until then changed" in page


def test_only_what_new_replies_show_raises_an_alert(upgraded):
    root, _, seen = upgraded
    assert {row["item"] for row in table(root, "daily", "shifts")} == {"found", "news"}
    alerts, _ = in_the_record(load_lab(root, CLOCK), seen)
    assert ["“news?”" in alert.text for alert in alerts if alert.topic == "shift"] == [True]
    feed = (root / "site" / "feed.xml").read_text()
    assert ("Withdrawn" in feed, "No longer found, as the replies are now read" in feed) == (False, True)


def test_the_site_verifies_and_the_change_is_logged_once(upgraded):
    root, head, _ = upgraded
    assert "60 readings changed, 1 findings came and 1 went" in "\n".join(verify_site(root / "site", since=head))
    before = load_lab(root, CLOCK).archive.log.head
    log = load_lab(build(root, CLOCK, ask=False), CLOCK).archive.log
    assert (log.head, len(list(log.events(Reread)))) == (before, 1)
