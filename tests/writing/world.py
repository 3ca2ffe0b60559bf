"""A small lab with an article, notes and files of its own."""

import csv
import re
from datetime import timedelta

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, make_lab

DAY = Calendar().now + timedelta(days=2)  # the third and last of the lab, and the date of its article
SCRIPT = "<script>alert(1)</script>"
SETTINGS = {
    "title": "Kettle lab",
    "about": "We ask about tea.",
    "url": "https://example.org/lab/",
    "licence": "CC-BY-4.0",
    "logo": "logo.svg",
    "accent": "#ffe600",
    "css": "style/own.css",
    "notes": "notes.csv",
    "routes": {"rehearsal": {"api": "simulated"}},
    "models": {"alpha": {"route": "rehearsal"}, "beta": {"route": "rehearsal"}},
}
STUDY = {"kind": "ledger", "models": ["alpha", "beta"], "questions": "q.csv", "baseline": {"days": 0}}
FILES = {
    "studies/daily/q.csv": "id,text\ntea,Is tea a meal?\nsoup,Is soup a drink?\n",
    "static/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>',
    "static/style/own.css": "h1 { letter-spacing: 0 }",
    "static/CNAME": "example.org\n",
    "static/.well-known/security.txt": "Contact: mailto:lab@example.org\n",
    "static/.DS_Store": "litter",
    "notes.csv": "",
}
BODY = """
On tea, alpha gave {{number daily totals replies question=tea model=alpha}} replies.
It said yes in {{ number daily totals yes/replies item=“tea” model='alpha' }}. %s

# The chart

{{chart daily timeline.tea}}

{{table daily totals model, replies, yes_low%% question=tea sort=-model labels="Who, Replies, At least"}}
{{reply daily %s}}

![Our mark](logo.svg) `{{code}}` \\{{braces}}
"""


def unwritten_lab(root, **settings):
    """Three days of the study `daily`, not yet published."""
    make_lab(root, SETTINGS | settings, {"daily": STUDY}, FILES)
    for days_ago in (2, 1, 0):
        collect(load_lab(root, on_day(-days_ago)))
    return root


def written_lab(root):
    reply = first_reply(unwritten_lab(root)).id
    write_article(root, BODY % (SCRIPT, reply))
    write_notes(
        root,
        {"study": "daily", "text": f"On the study. {SCRIPT}"},
        {"study": "daily", "question": "tea", "text": "On the question."},
        {"model": "beta", "text": "On the model."},
        {"study": "daily", "reply": reply, "text": "On the reply."},
    )
    return build(root, on_day(0), ask=False)


def on_day(days_later):
    return Calendar(DAY + timedelta(days=days_later))


def first_reply(root):
    history = StudyHistory(load_lab(root), "daily")
    return history.calls(history.runs[0])[0]


def write_article(root, body, name="tea", top="title: Tea <b>time</b>\ndate: 2026-03-04"):
    """The body begins on line 5."""
    (root / "articles").mkdir(exist_ok=True)
    (root / "articles" / f"{name}.md").write_text(f"---\n{top}\n---\n{body}", encoding="utf-8")


def write_notes(root, *rows):
    with (root / "notes.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, ["study", "question", "model", "reply", "text", "by"])
        table.writeheader()
        table.writerows({"by": "The editor"} | row for row in rows)


def page(root, path="articles/tea.html"):
    return (root / "site" / path).read_text(encoding="utf-8")


def story(root):
    return re.search(r'<article class="story">.*</article>', page(root), re.DOTALL)[0]
