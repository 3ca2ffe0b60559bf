import json
import shutil

import pytest

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.publishing import table_files
from litmus_pipeline.studies.loading import load_lab
from tests.export.texts import PART_BYTES, TEXTS
from tests.support import labs


@pytest.fixture(scope="session")
def awkward_lab(tmp_path_factory):
    """One imported reply for each of `TEXTS`, in small parts, with an export that must not show."""
    settings = {
        "routes": {"tape": {"api": "recorded"}},
        "models": {"=model": {"route": "tape"}},
        "exports": [{"to": "private-share"}],
    }
    questions = [{"id": f"q{number:03}", "text": "=HYPERLINK(1)?"} for number in range(len(TEXTS))]
    study = {"kind": "ledger", "models": ["=model"], "questions": questions}
    root = labs.make_lab(tmp_path_factory.mktemp("awkward"), settings, {"My_Study": study})
    rows = (
        {"item": question["id"], "model": "=model", "asked_at": "2026-01-01", "text": text}
        for question, text in zip(questions, TEXTS, strict=True)
    )
    (root / "replies.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    import_files(load_lab(root), "My_Study", root / "replies.jsonl")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table_files, "PART_BYTES", PART_BYTES)
        return labs.build(root, ask=False)


@pytest.fixture
def lab(awkward_lab, tmp_path):
    return shutil.copytree(awkward_lab, tmp_path / "lab")
