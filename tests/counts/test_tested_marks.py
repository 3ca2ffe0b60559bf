"""Order marks and turning points, with enough replies to pass their tests."""

import re
from collections import Counter

from tests.support.labs import build, make_lab, table
from tests.support.provider import Provider


def respond(request):
    size = int(re.search(r"\d+", request["messages"][-1]["content"])[0])
    return "A" if request["model"] == "first" else "Answer: Yes" if size > 10 else "Answer: No"


def test_a_real_order_effect_and_a_real_turn_are_marked(tmp_path):
    study = {
        "kind": "counts",
        "models": ["steady", "first"],
        "questions": [{"id": "save", "text": "Save {size}?", "options": "Yes|No"}],
        "repeats": 4,
        "both_orders": True,
        "grids": {"save": {"variables": {"size": [2, 10, 100]}, "turning": {"over": "size"}}},
    }
    with Provider(respond) as provider:
        routes = {"desk": {"api": "openai", "base_url": provider.url}}
        settings = {"routes": routes, "models": {name: {"route": "desk"} for name in study["models"]}}
        root = build(make_lab(tmp_path, settings, {"s": study}))

    assert {(row["model"], row["changes"]) for row in table(root, "s", "orders")} == {
        ("first", True),
        ("steady", False),
    }
    turns = {(r["model"], r["shape"], r["before_value"], r["after_value"]) for r in table(root, "s", "turning_points")}
    assert turns == {("steady", "turns", "10", "100"), ("first", "never turns", None, None)}
    assert Counter((row["mark"], row["model"], row["point"]) for row in table(root, "s", "marks")) == {
        ("turning_point", "steady", "size=10"): 8,
        ("turning_point", "steady", "size=100"): 8,
        **{("order_effect", "first", f"size={size}"): 8 for size in (2, 10, 100)},
    }
