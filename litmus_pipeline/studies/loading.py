"""Read a lab's folder into a `Lab`, refusing bad input before anything is sent."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from litmus_pipeline.common.clock import Clock, utc_now
from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.config.readers.documents import Document, read_yaml
from litmus_pipeline.config.readers.question_parts import StudyPast
from litmus_pipeline.config.readers.text import read_text
from litmus_pipeline.errors import BadInput, BadSetting, Where
from litmus_pipeline.kinds import KIND_NAMES, kind_named
from litmus_pipeline.kinds.columns import resolved_columns
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.lab.continuity import awaits_takedown, require_whole_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.routes import api_named, catalogue
from litmus_pipeline.routes.settings import listed_model, read_settings
from litmus_pipeline.studies.amendments import as_logged
from litmus_pipeline.studies.drafts import draft_names, refusal
from litmus_pipeline.studies.edits import refuse_edits, study_past
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.pictures import items_with_pictures

# A study's name is part of run ids, file names and addresses.
_STUDY_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def load_lab(root: Path, clock: Clock = utc_now, *, tolerant: bool = False) -> Lab:
    """The lab with every study validated, on its own and against what has already been asked.

    With `tolerant`, a study that is not valid is left out and listed in `Lab.invalid`, unless no study is valid
    and no withheld text waits to leave the site.
    A draft is in `Lab.drafts`, and not among the studies.
    """
    studies: dict[str, Study] = {}
    invalid: dict[str, BadInput] = {}
    drafts: dict[str, Study] = {}
    notices: dict[str, list[str]] = {}
    lab = replace(open_settings(root, clock), studies=studies, invalid=invalid, drafts=drafts, notices=notices)
    require_whole_record(lab)
    for folder in _study_folders(lab.root):
        try:
            document = read_yaml(_study_file(folder))
            past = study_past(lab, folder.name)
            studies[folder.name] = study = _study(folder.name, document, lab, past)
            notices[folder.name] = past.notices
            with _located(document):
                refuse_edits(lab, study)
                kind_named(study.kind).check_history(as_logged(lab, study), StudyHistory(lab, study.name))
        except BadInput as fault:
            studies.pop(folder.name, None)
            invalid[folder.name] = fault
    if invalid and not (tolerant and (studies or awaits_takedown(lab))):
        raise next(iter(invalid.values()))
    drafts |= {name: studies.pop(name) for name in sorted(draft_names(lab))}
    return lab


def open_settings(root: Path, clock: Clock = utc_now) -> Lab:
    """The lab without its studies, for commands that must work while a study is being edited."""
    root = lab_root(root)
    if (root / ".env").is_file():
        read_text(root / ".env")  # PowerShell writes it as UTF-16
    return Lab(root, read_settings(root), clock=clock)


def lab_root(root: Path) -> Path:
    root = root.resolve()
    if not (root / "litmus.yaml").is_file():
        if misnamed := sorted(root.glob("[Ll]itmus.y*")):
            raise BadInput("a lab's settings must be called litmus.yaml. Rename this file.", Where(misnamed[0]))
        raise BadInput(f"{root} has no litmus.yaml. Name your lab with --lab DIR, or start one with `litmus init DIR`.")
    return root


def chosen_studies(lab: Lab, names: Iterable[str]) -> list[Study]:
    """The named studies, or all of them if none is named."""
    names = list(dict.fromkeys(names))
    for name in names:
        if name in lab.invalid:
            raise lab.invalid[name]
        if name in lab.drafts:
            raise refusal(lab, name)
        if name not in lab.studies:
            raise BadInput(f"unknown study {name!r}. {choices(name, lab.studies)}", Where(lab.root / "studies"))
    return [lab.studies[name] for name in names or lab.studies]


def require_keys(lab: Lab, routes: Iterable[str]) -> None:
    for route in sorted(set(routes)):
        variable = lab.settings.routes[route].key_env
        if variable and not lab.key(route):
            raise BadInput(
                f"route {route!r} needs a key, but {variable} is not set. "
                f"Export it, or add the line {variable}=... to the lab's .env file.",
                read_yaml(lab.root / "litmus.yaml").where("routes", route, "key_env"),
            )


def _study_folders(root: Path) -> list[Path]:
    if (stray := root / "studies" / "study.yaml").is_file():
        raise BadInput("each study has a folder of its own. Move this file to studies/NAME/study.yaml.", Where(stray))
    return [folder for folder in sorted((root / "studies").glob("[!.]*/")) if any(folder.glob("[Ss]tudy.y*"))]


def _study_file(folder: Path) -> Path:
    if not (folder / "study.yaml").is_file():
        misnamed = min(folder.glob("[Ss]tudy.y*"))
        raise BadInput("a study's settings must be called study.yaml. Rename this file.", Where(misnamed))
    return folder / "study.yaml"


def _study(name: str, document: Document, lab: Lab, past: StudyPast) -> Study:
    settings = lab.settings
    with _located(document):
        if not _STUDY_NAME.fullmatch(name):
            raise BadSetting(f"{name!r} cannot name a study. Rename its folder with letters, digits, - and _ only.")
        kind = kind_named(_kind_name(document.data))
        study: Study = document.validate(kind.study_type, past)
        if study.every and kind.recurs:
            raise BadSetting(f"{study.kind} studies are asked every day as it is. Remove `every`.", "every")
        if study.rejudge_from and not study.every:
            raise BadSetting("without `every`, today's judges judge all editions. Remove this.", "rejudge_from")
        _check_models(study, settings)
        _check_items(study, document)
        study = _with_replaced_retired(_with_groups_expanded(study, settings))
        study = _with_items(study, items_with_pictures(study, lab, past))
        roster = {model: settings.member(model) for _, model in study.named_models()}
        study = study.model_copy(update={"name": name, "roster": roster, **resolved_columns(study)})
        kind.check(study)
        _check_abilities(lab.root, settings, study)
    return study


def _kind_name(data: object) -> str:
    if not isinstance(data, dict) or not data.get("kind"):
        raise BadSetting(f"the study has no kind. Add a line `kind:` with one of: {', '.join(KIND_NAMES)}.")
    if data["kind"] not in KIND_NAMES:
        raise BadSetting(
            f"unknown kind {str(data['kind'])!r}. {choices(str(data['kind']).lower(), KIND_NAMES)}", "kind"
        )
    if "name" in data:
        raise BadSetting("unknown setting 'name': a study takes its folder's name. Did you mean 'title'?", "name")
    if "roster" in data:
        raise BadSetting("unknown setting 'roster'. Did you mean 'models'?", "roster")
    return str(data["kind"])


def _check_models(study: Study, settings: LabSettings) -> None:
    seen = set()
    for keys, model in study.named_models():
        if model in settings.groups and not isinstance(keys[-1], int):
            raise BadSetting(f"{model!r} is a group, and this takes one model. Name one of its models.", *keys)
        if model not in settings.models and model not in settings.groups:
            fix = f"{choices(model, [*settings.models, *settings.groups])} Models are defined in litmus.yaml."
            raise BadSetting(f"unknown model {model!r}. {fix}", *keys)
        if isinstance(keys[-1], int):
            if (keys[:-1], model) in seen:
                raise BadSetting(f"model {model!r} is listed twice. Remove one.", *keys)
            seen.add((keys[:-1], model))


def _check_items(study: Study, document: Document) -> None:
    by_id: dict[str, Item] = {}
    for item in study.items:
        if (first := by_id.setdefault(item.id, item)) is not item:
            place = f" on line {first.where.line}" if first.where and first.where.line else ""
            raise BadInput(
                f"question id {item.id!r} is already used{place}. Give this question an id of its own.",
                item.where or document.where(),
            )
    for item in study.items:
        for link, other in (("reframes", item.reframes), ("replaces", item.replaces)):
            if other is not None and (other == item.id or other not in by_id):
                raise BadInput(
                    f"question {item.id!r} {link} {other!r}, which is not another question of this study. "
                    f"{choices(other, set(by_id) - {item.id})}",
                    item.where or document.where(),
                )
    replaced_by: dict[str, str] = {}
    for item in study.items:
        if item.replaces is None:
            continue
        newest = item.id
        while newest in replaced_by:
            newest = replaced_by[newest]
        if item.replaces in replaced_by or newest == item.replaces:
            cause = (
                f"is already replaced by {replaced_by[item.replaces]!r}" if newest != item.replaces else "replaces it"
            )
            message = f"question {item.id!r} replaces {item.replaces!r}, which {cause}. Name only the latest wording."
            raise BadInput(message, item.where or document.where())
        replaced_by[item.replaces] = item.id


def _with_groups_expanded(study: Study, settings: LabSettings) -> Study:
    """Each group gives way to its models. A model that two groups share is listed once."""
    lists = {str(keys[0]) for keys, name in study.named_models() if name in settings.groups}
    expanded = {
        setting: list(dict.fromkeys(m for name in getattr(study, setting) for m in settings.groups.get(name, [name])))
        for setting in lists
    }
    return study.model_copy(update=expanded)


def _with_replaced_retired(study: Study) -> Study:
    if not (replaced := {item.replaces for item in study.items} - {None}):
        return study
    items = [item.model_copy(update={"retired": True}) if item.id in replaced else item for item in study.items]
    return _with_items(study, items)


def _with_items(study: Study, items: Sequence[Item]) -> Study:
    if items is study.items:
        return study
    fields: dict[str, Any] = {name: getattr(study, name) for name in type(study).model_fields}
    fields |= {name: items for name, value in fields.items() if value is study.items}
    # Made anew and not copied, so that nothing which the study has cached about its items comes along.
    return type(study).model_construct(**fields)


@contextmanager
def _located(document: Document) -> Iterator[None]:
    try:
        yield
    except BadSetting as error:
        raise BadInput(str(error), document.where(*error.keys)) from None
    except BadInput as error:
        raise BadInput(error.message, error.where or document.where()) from None


def _check_abilities(root: Path, settings: LabSettings, study: Study) -> None:
    """Raise `BadSetting` for a model that would be asked without the study's search or its pictures."""
    pictured = next((item for item in study.items if item.picture_ids and not item.retired), None)
    listing = catalogue.latest(root) if pictured and catalogue.address(settings) else None
    for keys, name in study.named_models():
        if not study.live([name]):
            continue
        member, route = study.roster[name], settings.routes[study.roster[name].route]
        api, setting = api_named(member.api), keys[0]
        if study.search and setting == "models":
            in_batch = "a batch cannot be stopped when its searches cost too much. Use a route without `batch`."
            if why := api.why_no_search(member) or (route.batch and in_batch):
                raise BadSetting(f"model {name!r} cannot search: {why}", "search")
        if pictured and setting in ("models", "judges"):
            listed = listed_model(settings, name, listing)
            if not api.takes_pictures(route, member) or (listed and listed.text_only):
                cause = f"model {name!r} takes no pictures over {member.route!r}, and question {pictured.id!r} has one."
                raise BadSetting(
                    f"{cause} Name another model, or move such questions to a study of their own.", setting
                )
