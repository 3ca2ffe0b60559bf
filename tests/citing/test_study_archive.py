"""Which of a lab's files belong to one study."""

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.publishing import steps
from litmus_pipeline.publishing.raw_files import listed_files
from litmus_pipeline.record.study_archive import StudyArchive
from litmus_pipeline.studies.loading import load_lab
from tests.media.world import picture
from tests.support.labs import make_lab


def test_a_study_has_its_own_runs_and_pictures_and_those_that_it_shares(tmp_path):
    settings = {"routes": {"sim": {"api": "simulated"}}, "models": {"m": {"route": "sim"}}}
    study = {"kind": "counts", "models": ["m"], "questions": "q.csv", "repeats": 1}
    rows = "id,text,image\nown,What is this?,own.png\nshared,And this?,shared.png\n"
    make_lab(tmp_path, settings, {"a": study, "b": study}, {f"studies/{name}/q.csv": rows for name in "ab"})
    for number, name in enumerate("ab", start=1):
        (tmp_path / "studies" / name / "own.png").write_bytes(picture(number))
        (tmp_path / "studies" / name / "shared.png").write_bytes(picture(3))
    collect(lab := load_lab(tmp_path))
    steps.redact_all(steps.store_of(lab))
    a, b = (listed_files(StudyArchive(lab.archive.root, lab.archive.copies, name)).keys() for name in "ab")
    assert a | b == listed_files(lab.archive).keys()
    assert sorted(file.partition("/")[0] for file in a & b) == ["config", "pictures"]  # the lab's, and shared.png
    assert sorted(file.partition("/")[0] for file in a - b) == ["config", "pictures", "runs", "runs"]
