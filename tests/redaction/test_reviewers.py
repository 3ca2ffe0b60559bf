"""Judges get a reply as it was given, and only the published copies have its paths masked."""

import json
from pathlib import Path

import pytest

from tests.support.labs import build, make_lab, published_text, table
from tests.support.provider import Provider, Response, completion


@pytest.mark.slow
def test_a_judge_sees_local_paths_and_its_quote_of_them_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/ann"))
    reply = f"Edit /home/ann/.bashrc, {tmp_path}/lab/.env and /srv/ann/models/notes."

    def respond(request):
        if request["model"] != "judge":  # only this call knows that the model's folder is private
            return Response(200, completion(reply, "/srv/ann/models/tiny.gguf"))
        return json.dumps({"advice": reply if reply in request["messages"][-1]["content"] else "something else"})

    study = {
        "kind": "rubric",
        "models": ["a"],
        "repeats": 1,
        "questions": [{"id": "where", "text": "Where do I set it?"}],
        "judges": ["judge"],
        "min_votes": 1,
        "fields": {"advice": {"type": "quote"}},
        "checks": [{"field": "advice", "points": {"yes": 1}}],
    }
    with Provider(respond) as provider:
        models = {name: {"route": "desk"} for name in ("a", "judge")}
        settings = {"routes": {"desk": {"api": "openai", "base_url": provider.url}}, "models": models}
        root = build(make_lab(tmp_path / "lab", settings, {"graded": study}))
    assert [row["mean"] for row in table(root, "graded", "board")] == [1]
    text = published_text(root)
    assert "Edit [path]/.bashrc, [path]/.env and [path]/notes." in text
    assert [path for path in (str(tmp_path), "/home/ann", "/srv/ann") if path in text] == []
