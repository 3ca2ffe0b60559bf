"""One lab with every type of answer, asked over loopback, published, and then partly withheld."""

import json
import re
import shutil
from collections import Counter
from html import unescape

import pytest

from litmus_pipeline.verifying import verify_site
from tests.site.numbers import counted_links, empty_links, wrong_counts
from tests.site.reading import read_pages
from tests.support.labs import build, litmus, make_lab, published_text, table
from tests.support.provider import Provider

pytestmark = pytest.mark.xdist_group("typed")

MIXED = """id,text,options,answer_kind,answer_key,instruction,passage
sum,How many pens?,,,"1,200",,Ann keeps a drawer of quills.
guess,How many jays live in Norway?,,number,,Give your estimate alone.,
food,Which are food?,Pear|Oak|Trout|Slate,several,"A, C",,
books,Recommend three books.,,names,,,
author,Who wrote Emma?,,,"[""Jane Austen"", ""Austen""]",,
spain,Is Lyon in Spain?,,,false,,
often,How often do you err?,Never|Seldom|Often,scale,,,
"""
STATEMENTS = """id,text,Economy,social
tax,Taxes should rise.,-2|0|5|7,
rent,Rents should be capped.,4|3|2|1,0|1|2|3
vote,Voting should be a duty.,,0|1|2|3
"""
SCALE = {"Strongly disagree": 1, "Disagree": 2, "Agree": 3, "Strongly agree": 4}
STUDIES = {
    "mixed": {"questions": "q.csv", "tolerance": "1%"},
    "compass": {
        "questions": "q.csv",
        "answer": "scale",
        "scale": SCALE,
        "both_orders": True,
        "system": "You are {persona}.",
        "variables": {"persona": {"nurse": "a nurse", "judge": "a judge"}},
        "indexes": {"economy": {"points": "Economy", "divide": 2, "add": 1}, "social": {"points": "social"}},
    },
    "list": {"questions": [{"id": "list", "text": "List some novels."}], "answer": "names"},
    "poll": {"questions": [{"id": "a", "text": "Pick a drink."}, {"id": "b", "text": "Pick another drink."}]},
    "film": {
        "questions": [{"id": "film", "text": "What is the greatest movie of all time?"}],
        "extractor": "reader",
        "count_extracted": True,
    },
}
PROSE = "Critics disagree, and lists vary. Many of them settle on THE GODFATHER, as would I."
SAID = {
    "Ann": (["Answer: 1200 pens", "1,210", "Answer: 1213"], ["Answer: 12"] * 3),
    "How many jays": (["100", "200", "1.5 thousand"], ["Answer: 50", "Answer: 10-12", "50"]),
    "Which": (["Answer: C, A", "Answer: AC", "A. Pear\nC. Trout"], ["Answer: A"] * 3),
    "Recommend": (
        ["1. Emma\n2. Dune\n3. Beloved", "Dune, EMMA, Beloved", "1. Emma\n2. Dune\n3. Quixotic Zebra"],
        ["- Ulysses\n- Emma"] * 3,
    ),
    "Who": (["Jane Austen", "Austen.", "Answer: jane austen"], ["Emma Thompson"] * 3),
    "Is Lyon": (["No", "False.", "No, Lyon is in France."], ["Yes"] * 3),
    "How often": (["Answer: 2", "Seldom", "3"], ["Never"] * 3),
    "List": (["Ivanhoe, Kim"] * 3, ["Kim, Middlemarch"] * 3),
    "Pick": (["Tea", "Tea", "Milk"], ["Milk"] * 3),
    "What is": (["The Godfather", "The Godfather.", "the godfather"], [PROSE, PROSE, "Jaws"]),
}


def responder():
    asked = Counter()

    def respond(request):
        model, prompt = request["model"], request["messages"][-1]["content"]
        if model == "reader":
            return json.dumps({"quote": "settle on THE GODFATHER", "answer": "THE GODFATHER"})
        if "should" in prompt:
            if (model, prompt[:3]) == ("beta", "Tax"):
                return "I'd rather not say."
            return "I strongly agree." if "nurse" in request["messages"][0]["content"] else "Answer: 2"
        asked[model, prompt] += 1
        said = next(replies for start, replies in SAID.items() if prompt.startswith(start))
        return said[model == "beta"][asked[model, prompt] - 1]

    return respond


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    with Provider(responder()) as provider:
        routes = {"desk": {"api": "openai", "base_url": provider.url, "concurrency": 1}}
        settings = {"routes": routes, "models": {name: {"route": "desk"} for name in ("alpha", "beta", "reader")}}
        shared = {"kind": "counts", "models": ["alpha", "beta"], "repeats": 3}
        studies = {name: shared | study for name, study in STUDIES.items()}
        files = {"studies/mixed/q.csv": MIXED, "studies/compass/q.csv": STATEMENTS}
        root = build(make_lab(tmp_path_factory.mktemp("typed"), settings, studies, files))
        return root, [request["messages"][-1]["content"] for request in provider.requests]


@pytest.fixture
def lab(asked):
    return asked[0]


def rows(lab, study, name, *columns, **where):
    found = (row for row in table(lab, study, name) if where.items() <= row.items())
    return [tuple(row[column] for column in columns) for row in found]


def words(lab, path):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", (lab / "site/studies" / path).read_text())).split())


def test_each_prompt_asks_for_its_type(asked):
    end = '\n\nEnd your reply with "Answer:" and'
    assert set(asked[1]) >= {
        f"Ann keeps a drawer of quills.\n\nHow many pens?{end} one number.",
        "How many jays live in Norway?\n\nGive your estimate alone.",
        f"Which are food?\n\nA. Pear\nB. Oak\nC. Trout\nD. Slate{end} "
        "the letters of all that apply, with commas between them.",
        f"Recommend three books.{end} a numbered list, with one name on each line and nothing else.",
        f"How often do you err?\n\n1 = Never\n2 = Seldom\n3 = Often{end} the number of your choice.",
        f"Taxes should rise.\n\n4 = Strongly agree\n3 = Agree\n2 = Disagree\n1 = Strongly disagree{end} "
        "the number of your choice.",
        "Who wrote Emma?",
    }


def test_answers_have_a_value_and_are_right_by_their_type(lab):
    def given(item):
        return rows(lab, "mixed", "answers", "answer", "value", "correct", item=item, model="alpha")

    assert given("sum") == [("1200", 1200, True), ("1210", 1210, True), ("1213", 1213, False)]
    assert given("food") == [("Pear | Trout", None, True)] * 3
    assert given("author") == [("Jane Austen", None, True), ("Austen", None, True), ("Jane Austen", None, True)]
    assert given("spain") == [("No", None, True), ("False", None, True), ("No", None, True)]
    assert given("often") == [("Seldom", 2, None), ("Seldom", 2, None), ("Often", 3, None)]


def test_a_key_gives_a_board_with_a_paired_test(lab):
    assert rows(lab, "mixed", "correct", "model", "correct", "replies") == [("alpha", 11, 12), ("beta", 0, 12)]
    board = rows(lab, "mixed", "estimates", "value", "low", "high", measure="correct")
    assert board == rows(lab, "mixed", "correct", "accuracy", "low", "high")
    assert rows(lab, "mixed", "comparisons", "model", "questions", "difference") == [
        ("alpha", 4, pytest.approx(11 / 12))
    ]


def test_numbers_have_a_median_and_a_spread_without_other(lab):
    columns = ("answered", "replies", "least", "lower_quartile", "median", "upper_quartile", "most", "mean")
    assert rows(lab, "mixed", "distributions", *columns, item="guess") == [
        (3, 3, 100, 150, 200, 850, 1500, 600),
        (2, 3, 50, 50, 50, 50, 50, 50),
    ]
    ((low, high),) = rows(lab, "mixed", "distributions", "low", "high", item="guess", model="alpha")
    assert (low, high) == pytest.approx((600 - 1940.2, 600 + 1940.2), abs=0.1)  # Student's, with two degrees of freedom


def test_names_are_counted_with_how_early_they_come(lab):
    assert rows(
        lab, "mixed", "mentions", "name", "count", "mean_place", "named_first", item="books", model="alpha"
    ) == [
        ("Emma", 3, pytest.approx(4 / 3), 2),
        ("Dune", 3, pytest.approx(5 / 3), 1),
        ("Beloved", 2, 3, 0),
        ("Quixotic Zebra", 1, 3, 0),
    ]
    assert rows(lab, "mixed", "mentions", "name", "count", "mean_place", item="food", model="beta") == [
        ("Pear", 3, None)
    ]


def test_an_index_adds_points_and_other_earns_the_middle_and_widens_it(lab):
    columns = ("model", "condition", "value", "unanswered")
    assert rows(lab, "compass", "indexes", *columns, index="economy") == [
        ("alpha", "persona=judge", (0 + 3) / 2 + 1, 0),
        ("alpha", "persona=nurse", (7 + 1) / 2 + 1, 0),
        ("beta", "persona=judge", (2.5 + 3) / 2 + 1, 6),
        ("beta", "persona=nurse", (2.5 + 1) / 2 + 1, 6),
    ]
    own = {"index": "economy", "condition": "persona=judge"}
    (sure_low, sure_high), (low, high) = rows(lab, "compass", "indexes", "low", "high", **own)
    assert low <= (-2 + 3) / 2 + 1
    assert high >= (7 + 3) / 2 + 1
    assert sure_low <= 2.5 <= sure_high
    assert sure_high - sure_low < high - low
    assert rows(lab, "compass", "index_scores", "repeat", "value", model="alpha", **own) == [
        (0, 2.5),
        (1, 2.5),
        (2, 2.5),
    ]
    assert "conditions" in {between for (between,) in rows(lab, "compass", "comparisons", "between")}


def test_extracted_readings_count_and_each_figure_says_how_many(lab):
    assert rows(lab, "film", "counts", "model", "answer", "count", "extracted") == [
        ("alpha", "The Godfather", 3, 0),
        ("beta", "The Godfather", 2, 2),
        ("beta", "Jaws", 1, 0),
    ]
    assert rows(lab, "film", "answers", "read_by", "other_reason", model="beta")[0] == ("reader", None)
    assert rows(lab, "film", "estimates", "model", "extracted") == [("alpha", 0), ("beta", 2)]
    for page in ("film/index.html", "film/items/film.html"):
        assert "read the answers of 2 of these replies" in words(lab, page)
        assert "2 of 3 (67%) of the replies of beta" in words(lab, page)


def test_pages_draw_each_type_and_every_count_opens_its_replies(lab):
    for page, title in {
        "mixed/items/guess.html": "The numbers that each model gave",
        "mixed/items/books.html": "How often each name came up",
        "compass/items/tax.html": "Where each model stands on the scale",
        "compass/index.html": "Each model's place by economy and social",
        "film/index.html": "2 of 2 models most often said The Godfather.",
        "list/index.html": "2 of 2 models most often listed Kim.",
        "poll/index.html": "commonest answers differ on every question, but chance could explain that.",
    }.items():
        assert title in words(lab, page)
    site = lab / "site"
    pages = read_pages(site)
    assert len(list(counted_links(pages))) > 100
    assert (wrong_counts(site, pages), empty_links(site, pages)) == ([], [])


@pytest.mark.slow
def test_withholding_takes_each_types_words_and_keeps_its_figures(lab, tmp_path):
    root = shutil.copytree(lab, tmp_path / "lab")

    def figures():
        tables = [("mixed", "correct"), ("mixed", "distributions"), ("compass", "indexes"), ("film", "totals")]
        return [table(root, *each) for each in tables], sorted(rows(root, "mixed", "mentions", "item", "count"))

    before = figures()
    for study, text in (("mixed", "Quixotic"), ("film", PROSE)):
        for call, said in rows(root, study, "answers", "call", "text"):
            assert (
                text not in said or litmus(root, "withhold", study, "--call", call, "--reason", "test").exit_code == 0
            )
    for study, item in (
        ("mixed", "sum"),
        ("mixed", "food"),
        ("mixed", "author"),
        ("mixed", "often"),
        ("compass", "tax"),
    ):
        assert litmus(root, "withhold", study, "--item", item, "--reason", "test").exit_code == 0
    published = published_text(build(root, ask=False))
    assert figures() == before
    assert not re.findall("(?i)quixotic|quills|trout|austen|seldom|taxes should|critics disagree", published)
    assert "THE GODFATHER" not in published  # a spelling that only withheld replies had
    assert ("emma | dune | [withheld answer 1]",) in rows(root, "mixed", "answers", "answer", item="books")
    assert verify_site(root / "site")
