"""Secrets put into a response, anywhere but in the model's own words."""

import json

from tests.routes.samples import WORDS, changed, places

FORMS = ["org-{}", "user_{}", "sk-{}", "{}@example.org", "/home/{}/models/tiny.gguf", "Balance of {}: $3.", "{}"]
# A server may call its model anything, so there a secret is only known by its form.
_NAMES_A_MODEL = {"model", "modelVersion", "served_model", "modelUsage"}
_WAYS = {
    "instead": lambda old, secret: secret,
    "after": lambda old, secret: f"{old} {secret}",
    "as a field": lambda old, secret: {**old, "new": secret, "account": [{"id": secret}]},
    "as a name": lambda old, secret: {**old, secret: 1},
    "as an item": lambda old, secret: [*old, secret, {"type": "note", "note": secret}],
}


def plantable(body, form):
    """Each place and way in which a secret of this form can stand."""
    found = []
    for place in places(body):
        value = body
        for key in place:
            value = value[key]
        ways = {dict: ["as a field", "as a name"], list: ["as an item"], str: ["after"]}.get(type(value), [])
        # Where a reply's blocks stand, a string is a reply too.
        is_words = value == WORDS or (place[-1:] == ("content",) and "choices" in place and "error" not in str(body))
        if is_words:
            found += [(place, way) for way in ways if way != "after"]
        elif form != "{}" or not _NAMES_A_MODEL.intersection(place[-1:]):
            found += [(place, way) for way in [*ways, "instead"]]
    return found


def planted(body, place, way, secret):
    return json.dumps(changed(body, place, lambda old: _WAYS[way](old, secret)))
