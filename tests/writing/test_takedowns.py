"""Hiding something always works, and a wrong clock hides nothing, whatever an article refers to."""

import re

import pytest
import yaml

from litmus_pipeline.errors import BadInput
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.pilot.world import RUBRIC, playing, prompt, write_lab
from tests.support.labs import build, litmus, make_lab, published_text
from tests.writing.world import on_day, story, write_article, write_notes

pytestmark = pytest.mark.slow

QUESTION = "Which fruit did the grocer of Quince Lane steal?"
REPLY = "Yes. So is the grocer of Quince Lane."
LEDGER = {"kind": "ledger", "models": ["alpha"], "questions": [{"id": "q", "text": "Is it?"}], "baseline": {"days": 0}}
POLL = {
    "kind": "counts",
    "models": ["alpha"],
    "repeats": 1,
    "questions": [{"id": "q", "text": QUESTION, "options": "Pear|Plum"}, {"id": "other", "text": "Name a colour."}],
}


@pytest.fixture
def publish(tmp_path, provider):
    """Writes the study `trial`, and publishes some days after the date of the article, which is written once."""
    provider.respond = playing(lambda request: "Answer: A" if "Pear" in prompt(request) else REPLY)

    def publish(study, day, article=None, *, ask=False, **settings):
        write_lab(tmp_path, provider, {"trial": study}, **settings)
        if article:
            write_article(tmp_path, article)
        return build(tmp_path, on_day(day), ask=ask or day == 0)

    return publish


def withhold(root, *what):
    if not what:
        archive = load_lab(root).archive
        what = "--call", next(archive.slots(archive.runs_of("trial")[0].id)).id
    assert litmus(root, "withhold", "trial", *what, "--reason", "It names a person.").exit_code == 0


def numbers(root):
    return re.findall(r'class="embedded"[^>]*>([^<]*)', story(root))


@pytest.mark.parametrize("day", [0, 1])
def test_a_figure_that_went_with_a_withheld_text_gives_way_to_a_notice(publish, capsys, day):
    article = (
        "Pear had {{number trial counts count answer=Pear}}, and a colour {{number trial counts count item=other}}."
        "\n\n{{table trial counts answer,count item=q answer=Pear}}"
    )
    root = publish(POLL, 0, article)
    assert numbers(root) == ["1", "1"]
    withhold(root, "--item", "q")
    publish(POLL, day)
    assert QUESTION not in published_text(root)
    assert (numbers(root), story(root).count("the lab has withheld text that it rests on")) == (["1"], 2)
    assert "tea.md:5: a notice stands in place of this number" in " ".join(capsys.readouterr().err.split())
    assert list(verify_site(root / "site"))

    with pytest.raises(BadInput, match="no such row with model='alpah'"):
        publish(POLL, day, "{{number trial counts count item=other model=alpah}}")


def test_no_fault_in_another_file_keeps_withheld_text_on_the_site(publish):
    root = publish(LEDGER, 0, "It had {{number trial totals replies}}.")
    write_article(root, "Fine.", "sound", "title: Sound\ndate: 2026-03-02")
    write_article(root, f"No date. {REPLY}", "undated", "title: Undated")
    write_article(root, "{{number trial totals replies model=alpah}}")
    faulty = {"static/my photo.png": "", "static/CNAME": "example.org", "studies/trial/study.yaml": "kind: ledgre"}
    settings = yaml.safe_load((root / "litmus.yaml").read_text()) | {"logo": "lost.svg", "notes": "notes.csv"}
    write_notes(make_lab(root, settings, {}, faulty), {"study": "trail", "text": "A note."})
    assert (litmus(root, "publish").exit_code, REPLY in published_text(root)) == (2, True)

    assert litmus(root, "withhold", "trial", "--item", "q", "--reason", "It names a person.").exit_code == 0
    said = " ".join(litmus(root, "publish").output.split())
    assert REPLY not in published_text(root)
    for place in ("undated.md:2:", "tea.md:5:", "my photo.png:", "lost.svg", "notes.csv:2:", "Study trial was left"):
        assert place in said
    assert [path.name for path in (root / "site" / "articles").iterdir()] == ["sound.html"]
    assert (root / "site" / "CNAME").is_file()
    assert list(verify_site(root / "site"))
    with pytest.raises(BadInput, match="Use only letters"):  # the text is gone, so a fault stops a publish again
        publish(LEDGER, 1)


def test_costs_can_be_made_private_though_an_article_shows_them(publish):
    root = publish(LEDGER, 0, "{{number trial answers cost_usd}} for {{number trial totals replies}}.")
    assert len(numbers(root)) == 2
    publish(LEDGER | {"publish_costs": False}, 1)
    assert (numbers(root), "costs private" in story(root)) == (["1"], True)
    assert list(verify_site(root / "site"))


def with_fact(name):
    checks = [*RUBRIC["checks"], {"field": name, "points": {"yes": 1}}]
    questions = [{"id": "q", "text": "Is it?"}]
    return RUBRIC | {"models": ["alpha"], "questions": questions, "facts": {name: {"pattern": "Yes"}}, "checks": checks}


@pytest.mark.parametrize(
    ("before", "after", "reference", "value"),
    [
        (with_fact("agrees") | {"repeats": 1}, with_fact("assents") | {"repeats": 1}, "board mean", "5"),
        (LEDGER, LEDGER | {"parse": {"pattern": "^(Yes)"}}, "totals yes", "0"),
    ],
    ids=["renamed fact", "new pattern"],
)
def test_a_withheld_reply_counts_in_an_article_by_the_rules_of_its_date(publish, before, after, reference, value):
    root = publish(before, 0, f"It was {{{{number trial {reference}}}}}.")
    assert numbers(root) == [value]
    withhold(root)
    publish(after, 1)
    assert (numbers(root), REPLY in published_text(root)) == ([value], False)
    assert list(verify_site(root / "site"))


def test_a_publish_with_a_fast_clock_hides_no_later_run(publish):
    publish(LEDGER, -1, ask=True)
    publish(LEDGER | {"title": "Another title"}, 364)
    root = publish(LEDGER | {"title": "Another title"}, 0, "{{number trial totals replies}} replies.")
    assert numbers(root) == ["2"]
    assert numbers(publish(LEDGER, 1, ask=True)) == ["2"]
