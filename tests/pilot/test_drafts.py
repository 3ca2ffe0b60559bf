"""A study is private until it is asked, and a draft stays one whatever becomes of its folder."""

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.record.events import Piloted
from litmus_pipeline.studies.drafts import release
from litmus_pipeline.studies.loading import load_lab
from tests.pilot.world import pilot, playing, prompt, questions, sent, write_lab
from tests.support.labs import build, litmus, published_text

LEDGER = {"kind": "ledger", "models": ["alpha"], "questions": questions(1), "baseline": {"days": 0}}
NEW = {"kind": "counts", "models": ["alpha"], "repeats": 1, "questions": questions(2, "Is zqwording {} lucky?")}
PLAN = {"plan": {"text": "Count the zqplan answers."}}
ARENA = {"kind": "arena", "models": ["alpha", "beta"], "judges": ["gamma", "delta", "epsilon"], "creators": ["gamma"]}


@pytest.fixture
def lab(tmp_path, provider):
    """Writes the study `zqname` beside a ledger that is running."""
    provider.respond = playing(lambda request: "YES")
    collect(load_lab(write_lab(tmp_path, provider, {"daily": LEDGER})))
    sent(provider)
    return lambda new, *files, **settings: write_lab(tmp_path, provider, {"zqname": new}, *files, **settings)


def is_logged(root):
    """Whether the published record holds the new study's name or any of its words."""
    raw = root / "data" / "raw"
    return any(b"zq" in path.read_bytes() for path in (raw / "log.jsonl", *raw.glob("config/*"), *raw.glob("runs/*/*")))


def timer(root):
    """What a scheduled run asks."""
    return collect(release(load_lab(root), [])).replies


@pytest.mark.slow
def test_a_study_and_its_notes_are_private_until_it_is_asked(lab):
    root = lab(NEW, {"notes.csv": "study,text,by\nzqname,A zqnote.,The editor\n"}, notes="notes.csv")
    collect(load_lab(root), ["daily"])
    assert not any(word in published_text(build(root, ask=False)) for word in ("zqname", "zqwording", "zqnote"))
    assert timer(root) == 2
    assert all(word in published_text(build(root, ask=False)) for word in ("zqname", "zqwording", "zqnote"))


@pytest.mark.parametrize(("settings", "is_public"), [({}, False), (PLAN, True), ({"draft": False}, True)])
def test_a_plan_or_a_release_makes_a_study_public_before_it_is_asked(lab, settings, is_public):
    collect(load_lab(root := lab(NEW | settings)), ["daily"])
    assert is_logged(root) == is_public


def test_a_run_that_is_refused_leaves_a_study_private(lab):
    report = collect(load_lab(root := lab(NEW, route={"key_env": "NO_SUCH_KEY"})))
    assert report.bad_input
    assert "needs a key" in report.stops[0]
    assert not is_logged(root)


@pytest.mark.parametrize("study", [NEW, NEW | PLAN, ARENA | {"matches_per_day": 1}], ids=["counts", "plan", "arena"])
def test_a_draft_stays_one_when_its_folder_is_renamed(lab, study):
    asks = pilot(root := lab(study), study="zqname")["new"]
    for old, new in (("zqname", "zqsecond"), ("zqsecond", "zqthird")):
        (root / "studies" / old).rename(root / "studies" / new)
        assert (timer(root), is_logged(root)) == (0, False)
    assert collect(release(load_lab(root), ["zqthird"])).replies
    assert list(load_lab(root).archive.log.events(Piloted)) == [Piloted(study="zqthird", asks=asks)]


def test_a_draft_stays_one_when_another_study_takes_its_old_name(lab, provider):
    pilot(root := lab(NEW | PLAN), study="zqname")
    (root / "studies" / "zqname").rename(root / "studies" / "moved")
    sent(provider)
    timer(lab(NEW | {"questions": questions(1, "Is {} another?")}))
    assert not [request for request in sent(provider)[0] if "zqwording" in prompt(request)]


def test_a_deleted_draft_holds_no_other_study_back(lab, provider):
    pilot(root := lab(NEW), study="zqname")
    (root / "studies" / "zqname" / "study.yaml").unlink()
    assert timer(write_lab(root, provider, {"other": NEW | {"questions": questions(1, "Is {} another?")}})) == 1


@pytest.mark.parametrize("settings", [{}, PLAN])
def test_an_import_logs_only_its_own_study(lab, provider, settings):
    rows = {"replies.csv": "item,model,text\nq0,alpha,YES\n"}
    root = write_lab(lab(NEW | settings), provider, {"other": NEW | {"questions": questions(1)}}, rows)
    assert litmus(root, "import", "other", root / "replies.csv").exit_code == 0
    pilot(root, study="zqname")
    assert (timer(root), is_logged(root)) == (0, False)
    assert load_lab(root).archive.configs["other"]


def test_nothing_names_a_draft_until_its_release(lab):
    pilot(root := lab(NEW | PLAN), study="zqname")
    assert litmus(root, "check", "--live").exit_code == 0
    assert "zqname" not in published_text(build(root, ask=False))
