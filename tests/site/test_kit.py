import re
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from html import unescape
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds.pagekit import SHARE, Axis, charts, formats, links, paged, text, theme
from litmus_pipeline.kinds.pagekit.catalogue import Chart
from litmus_pipeline.publishing.environment import PACKAGE
from litmus_pipeline.publishing.pages.feed import feed
from litmus_pipeline.publishing.pages.findings import News
from litmus_pipeline.record.events import Finding
from litmus_pipeline.record.log import Log

ATOM = "{http://www.w3.org/2005/Atom}"
NOON = datetime(2026, 3, 3, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (formats.number(2.5), "3"),
        (formats.number(2.675, 2), "2.68"),
        (formats.number(Decimal("1234.05"), 1), "1,234.1"),
        (formats.number(-0.04, 1), "0.0"),
        (formats.number(None), "–"),
        (formats.number(float("nan")), "–"),
        (formats.brief(100.0), "100"),
        (formats.signed(0.25), "+0.3"),
        (formats.signed(-1.2), "−1.2"),
        (formats.signed(0.01), "0.0"),
        (formats.percent(0.145), "15%"),
        (formats.share(7, 10), "7 of 10 (70%)"),
        (formats.share(1, 8), "1 of 8 (13%)"),
        (formats.share(0, 0), "no data"),
        (formats.interval(0.3968, 0.8922), "40–89%"),
        (formats.usd(None), "unknown"),
        (formats.usd(0), "$0"),
        (formats.usd(0.0000042), "$0.0000042"),
        (formats.usd(1234.565), "$1,234.57"),
        (formats.moment(NOON.astimezone(timezone(timedelta(hours=13)))), "3 Mar 2026, 12:00 UTC"),
    ],
)
def test_formats(shown, expected):
    assert shown == expected


@given(st.floats(min_value=1e-12, max_value=1e6))
def test_no_cost_looks_free(cost):
    assert re.search("[1-9]", formats.usd(cost))


@given(st.sets(st.text("aA-_./ é1", max_size=4) | st.text(), max_size=30))
def test_slugs_are_safe_and_distinct(names):
    names |= {links.slug(name) for name in names} | {"x" * 300, "x" * 301}
    slugs = [links.slug(name) for name in names]
    assert len(set(slugs)) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,59}", slug) for slug in slugs)


def test_only_real_links_are_made_relative():
    html = text.markdown('[in](/models.html) [out](https://example.org/) and ` href="/x"`')
    made = links.relative(str(html), "/studies/a/index.html")
    assert re.findall('href="([^"]*)"', made) == ["../../models.html", "https://example.org/"]
    assert "href=&quot;/x&quot;" in made


def test_markdown_runs_and_loads_nothing():
    html = text.markdown("# Hi\n<script>x</script> ![a](https://example.org/a.png) [b](javascript:alert(1))")
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "p", "a"}
    assert 'href="javascript' not in html


@given(st.text("ab<&>"), st.lists(st.text("ab<&>", max_size=3)), st.lists(st.text("ab<&>", max_size=3)))
def test_highlighting_keeps_every_character(reply, yellow, grey):
    bare = re.sub("</?mark[^>]*>", "", str(text.highlight(reply, yellow, grey)))
    assert "<" not in bare
    assert unescape(bare) == reply


def test_a_yellow_line_shows_inside_a_grey_sentence():
    marked = text.highlight("a b c d", yellow=["b"], grey=["a b c"])
    assert re.findall(r'"(\w+)">([^<]*)', marked) == [("grey", "a "), ("yellow", "b"), ("grey", " c")]


def test_a_long_list_is_split_and_an_empty_one_keeps_its_page():
    parts = paged("/a.html", range(5), 2)
    assert [(part.path, list(part.rows)) for part in parts] == [
        ("/a.html", [0, 1]),
        ("/a.2.html", [2, 3]),
        ("/a.3.html", [4]),
    ]
    assert [part.path for part in paged("/a.html", [])] == ["/a.html"]


def test_a_pager_stays_short_and_reaches_its_neighbours_and_both_ends():
    parts = paged("/a.html", range(5000), 1)
    assert parts[49].nearby == [1, 40, 46, 47, 48, 49, 50, 51, 52, 53, 54, 60, 150, 1050, 5000]


def test_chart_labels_are_escaped_in_every_figure():
    rows = [{"name": "<b>%{x}</b>", "day": date(2026, 3, 3), "value": Decimal("0.5")}]
    figures = [
        charts.bars(rows, label="name", value="value", series="name", axis=Axis("<b>")),
        charts.lines(rows, x="name", y="value", series="name"),
        charts.scatter(rows, x="value", y="value", label="name"),
    ]
    for figure in figures:
        drawn = figure.draw().to_json().replace("\\u003c", "<").replace("\\u003e", ">").replace("\\u0026", "&")
        assert "&lt;b&gt;%&#123;x}" in drawn
        assert "<b>" not in drawn
        assert "%{" not in drawn


def test_a_figure_holds_no_template_and_lines_can_keep_intervals_to_their_labels():
    rows = [{"day": date(2026, 3, 3), "share": 0.7, "low": 0.4, "high": 0.89}]
    figure = charts.lines(rows, x="day", y="share", low="low", high="high", y_axis=SHARE, error_bars=False)
    (trace,) = figure.for_page()["data"]
    assert "template" not in figure.for_page()["layout"]
    assert "error_y" not in trace
    assert trace["hovertext"][0].endswith("70%, from 40% to 89%")


def test_bars_carry_their_intervals_and_leave_a_missing_value_out():
    rows = [
        {"model": "a", "yes": 7, "n": 10, "share": 0.7, "low": 0.4, "high": 0.89},
        {"model": "b", "yes": 0, "n": 0, "share": None, "low": None, "high": None},
    ]
    figure = charts.bars(rows, label="model", value="share", low="low", high="high", axis=SHARE, counts=("yes", "n"))
    trace, labels = figure.for_page()["data"]
    assert (labels["x"], labels["text"][0].strip()) == ([0.89], "7 of 10 (70%)")
    assert trace["x"] == [0.7, None]
    assert (trace["error_x"]["arrayminus"], trace["error_x"]["array"]) == ([0.3, None], [0.19, None])
    assert figure.body == [["a", "7 of 10 (70%), from 40% to 89%"], ["b", "no data"]]


def test_a_logarithmic_axis_of_costs_has_a_place_for_a_free_model_and_none_for_an_unknown_cost():
    costs = {"free": 0, "unpriced": None, "cheap": 0.02, "dear": 0.05}
    rows = [{"model": model, "usd": usd, "score": 2} for model, usd in costs.items()]
    plot = charts.scatter(rows, x="usd", y="score", label="model", x_axis=Axis(unit="usd", log=True))
    figure = plot.draw()
    (points,), axis = figure.data, figure.layout.xaxis
    assert (axis.type, points.text) == ("log", ("free", "cheap", "dear"))
    assert [axis.ticktext[axis.tickvals.index(x)] for x in points.x] == ["$0", "$0.020", "$0.050"]
    assert plot.body[1] == ["unpriced", "unknown", "2"]


def test_a_weighted_share_is_not_passed_off_as_its_count():
    assert formats.estimate(0.7, 7, 10) == "7 of 10 (70%)"
    assert formats.estimate(0.66, 7, 10) == "66% (unweighted 7 of 10)"


def test_each_mark_names_its_own_link_in_the_table():
    rows = [{"k": k, "model": model, "rate": 0.5} for model in "ab" for k in (1, 2)]
    plot = charts.lines(rows, x="k", y="rate", series="model", link=lambda row: f"/{row['model']}{row['k']}")
    hrefs = [cell.href for line in plot.body for cell in line[1:]]
    assert [[hrefs[at] for at in trace.customdata] for trace in plot.draw().data] == [["/a1", "/a2"], ["/b1", "/b2"]]


def test_a_chart_stands_alone_as_a_figure_in_the_stylesheets_colours():
    plot = charts.bars([{"model": "a", "score": 1, "simulated": True}], label="model", value="score")
    figure = Chart("scores", "Scores", plot, "board", "/").figure()
    assert (figure.layout.title.text, figure.layout.template.layout.barmode) == ("Scores (simulated)", "overlay")
    light = (PACKAGE / "static/site.css").read_text().partition("}")[0].replace("#fff;", "#ffffff;")
    assert [name for name, colour in theme.COLOURS.items() if f"--{name}: {colour};" not in light] == []


def entries(tmp_path, *findings, **profile):
    news = [News(finding, NOON, "Study", "/studies/s/index.html", False) for finding in findings]
    return ElementTree.fromstring(feed(Profile(**profile), Log(tmp_path / "log.jsonl"), news)).findall(f"{ATOM}entry")


def finding(title="A shift", **fields):
    return Finding(study="s", key="k", topic="shift", day=NOON.date(), title=title, **fields)


def test_the_feed_is_xml_whatever_the_text(tmp_path):
    (entry,) = entries(tmp_path, finding("]]></title>&amp;\x00\x1b\uffff😀"), title="<\x01>")
    assert entry.findtext(f"{ATOM}title") == "]]></title>&amp;\ufffd\ufffd\ufffd😀"


def test_a_withdrawal_is_a_new_entry_of_the_feed(tmp_path):
    first, second = entries(tmp_path, finding(), finding(withdrawn=True), url="https://example.org/lab/")
    assert second.findtext(f"{ATOM}title") == "Withdrawn: A shift"
    assert first.findtext(f"{ATOM}id") != second.findtext(f"{ATOM}id")
    assert first.find(f"{ATOM}link").get("href") == "https://example.org/lab/studies/s/index.html"
