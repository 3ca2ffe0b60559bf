from litmus_pipeline.record.archive import SLOTS_PER_FILE, Archive
from litmus_pipeline.record.types import Slot


def test_a_long_plan_is_stored_in_several_files_and_read_back_whole(tmp_path):
    slots = [Slot("study", "run", "answer", str(item), "model", "route") for item in range(SLOTS_PER_FILE + 1)]
    archive = Archive.of_lab(tmp_path)
    archive.append(*archive.store_plan("run", slots))
    assert [plan.slots for plan in archive.plans["run"]] == [SLOTS_PER_FILE, 1]
    assert list(archive.slots("run")) == slots
