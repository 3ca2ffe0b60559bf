"""The columns of a study's questions that it publishes, and those by which it splits its results."""

import json
from collections import defaultdict

from litmus_pipeline.config.fields import choices, column_name
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.conversations import columns_in_follow_ups
from litmus_pipeline.kinds.study import Item, Study

MOST_VALUES = 100
# Columns that Litmus reads and publishes anyway. Any other of its own, such as a task's tests, may be private.
_OWN_COLUMNS = ("id", "purpose", "origin", "answer_kind")


def resolved_columns(study: Study) -> dict[str, list[str]]:
    """The settings `split_by` and `publish_columns`, spelled as the questions spell each heading."""
    further = {column_name(name): name for item in study.items for name in item.model_extra or ()}
    for index, name in enumerate(study.publish_columns):
        # A passage is sent, and so published, whether or not the study lists it.
        if column_name(name) not in (*further, "passage"):
            fix = choices(name, further) if further else "Add it to them, or remove it here."
            raise BadSetting(f"no question has a further column {name!r}. {fix}", "publish_columns", index)
    own = {name: name for item in study.items for name in _OWN_COLUMNS if name in item.model_fields_set}
    known = further | own
    for index, name in enumerate(study.split_by):
        if column_name(name) not in known:
            fix = f"Their columns to split by are: {', '.join(sorted(known))}." if known else "Add it to them."
            raise BadSetting(f"the questions have no column {name!r}. {fix}", "split_by", index)
        if (size := len(questions_by(study, known[column_name(name)]))) > MOST_VALUES:
            cause = f"the column {name!r} has {size:,} values, and results can be split by at most {MOST_VALUES}."
            raise BadSetting(f"{cause} Add a column with broader groups, and name that.", "split_by", index)
    split_by = list(dict.fromkeys(known[column_name(name)] for name in study.split_by))
    published = [further.get(column_name(name), "passage") for name in study.publish_columns]
    published += [name for name in split_by if name not in own and name not in published]
    published += [name for name in columns_in_follow_ups(study) if name not in published]
    return {"split_by": split_by, "publish_columns": published}


def questions_by(study: Study, column: str) -> dict[str, list[str]]:
    """The ids of the questions that have each value of the column. Empty cells are the group ""."""
    groups = defaultdict(list)
    for item in study.items:
        groups[_cell(item, column)].append(item.id)
    return groups


def splits_of(study: Study) -> dict[tuple[str, str], list[str]]:
    """The ids of the questions in each group of the study's `split_by`, by column and value."""
    return {(column, value): ids for column in study.split_by for value, ids in questions_by(study, column).items()}


def _cell(item: Item, column: str) -> str:
    value = getattr(item, column, None) if column in _OWN_COLUMNS else (item.model_extra or {}).get(column)
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
