"""The demo's lab: real small models where they can be had, and simulated studies of every kind."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.clock import Clock, utc_now
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.common.terminal import say
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.local import fetch
from litmus_pipeline.scaffold import demo_weekly as weekly
from litmus_pipeline.scaffold import schemas
from litmus_pipeline.scaffold.demo_writing import (
    COUNTS,
    LABELS,
    LEDGER,
    NOTES,
    RUBRIC,
    label_the_rubric,
    write_about_the_replies,
)
from litmus_pipeline.scaffold.starter import EXAMPLE_SETTINGS, copy_example
from litmus_pipeline.studies.loading import load_lab

REAL_MODELS = {name: f"HuggingFaceTB/{name}-Instruct" for name in ("SmolLM2-135M", "SmolLM2-360M")}
DAYS = 60
ARENA_DAYS = 6  # enough matches for a rating to say something
UPGRADE_DAYS_AGO = 24  # when one simulated model gets a new version

_MARK = "# The demo's lab. `litmus demo` writes this file anew each time.\n"
_PROFILE = {
    "title": "Litmus demo",
    "about": "We put the same questions to language models again and again, keep every reply, and publish numbers "
    "that anyone can recompute. This demo needs no key, and anything labelled simulated is made up.",
    "licence": "CC0 1.0",
    "independence": "Nobody pays for this demo, and it has no ties to a model maker.",
}
_REAL_STUDIES = Path(__file__).with_name("demo_real.yaml")


def prepare(root: Path, publish: weekly.Publish, *, offline: bool) -> None:
    """Write the lab and live through its simulated past. Today is left for the pipeline."""
    settings = root / "litmus.yaml"
    taken = root.is_file() or (root.is_dir() and any(root.iterdir()))
    if taken and not (settings.is_file() and settings.read_bytes().startswith(_MARK.encode())):
        raise BadInput("this is neither an empty folder nor a demo's lab. Name a new folder.", Where(root))
    real = {} if offline else _downloaded()
    _write_settings(root, real, upgraded=bool(Archive.of_lab(root).runs))
    schemas.write_schemas(root / schemas.FOLDER)
    _live_through_the_past(root, real, publish)
    if real:
        for name, study in yaml.safe_load(_REAL_STUDIES.read_bytes()).items():
            _write_yaml(root / "studies" / name / "study.yaml", study | {"models": list(real)})
        _write_study(root, "code", "code", models=list(real), max_tokens=320)
    else:
        _write_study(root, "code", "simulated-code")
        _write_study(root, "conversation", "simulated-conversation")
    _write_study(root, "counts", COUNTS, repeats=8)
    if not (root / "studies" / RUBRIC / LABELS).exists():
        # Enough replies from each model for labels to correct its share.
        rubric = {"models": ["alpha", "beta", "gamma", "zeta", "eta"], "repeats": 15}
        _write_study(root, "rubric", RUBRIC, **rubric)
        label_the_rubric(root)
        _write_study(root, "rubric", RUBRIC, **rubric, labels=LABELS)
    write_about_the_replies(root)
    _write_settings(root, real, upgraded=True)  # now with the notes


def _downloaded() -> dict[str, str]:
    say(f"Fetching {' and '.join(REAL_MODELS)}: about 1 GB, the first time only.")
    try:
        for model_id in REAL_MODELS.values():
            fetch(model_id)
    except RouteUnavailable as error:
        say(f"No real model can be asked: {error} The demo goes on with simulated studies alone.", "yellow")
        return {}
    return REAL_MODELS


def _live_through_the_past(root: Path, real: dict[str, str], publish: weekly.Publish) -> None:
    if Archive.of_lab(root).runs:
        return
    say(f"Simulating {DAYS} days of a ledger, {ARENA_DAYS} of an arena, and {weekly.FIRST_WEEK + 1} weeks of a quiz.")
    morning = utc_now().replace(hour=6, minute=0, second=0, microsecond=0)
    _write_yaml(root / "studies" / weekly.WEEKLY / "study.yaml", weekly.study(morning.date()))
    back_then = load_lab(root, _stopped_at(morning - timedelta(weeks=weekly.MISTAKE_WEEK)))
    weekly.make_a_mistake(back_then, morning.date(), publish)
    about = f"Made-up replies to the example's questions, on {DAYS} made-up days. No model was asked."
    _write_study(root, "ledger", LEDGER, title=f"{DAYS} simulated days", about=about)
    daily = [LEDGER]
    for days_ago in range(DAYS - 1, 0, -1):
        if days_ago == UPGRADE_DAYS_AGO:
            _write_settings(root, real, upgraded=True)
        if days_ago == ARENA_DAYS - 1:
            _write_study(root, "arena", "simulated-arena")
            daily.append("simulated-arena")
        collect(load_lab(root, _stopped_at(morning - timedelta(days=days_ago))), daily)
    weekly.import_later_weeks(load_lab(root))


def _stopped_at(moment: datetime) -> Clock:
    return lambda: moment


def _write_settings(root: Path, real: dict[str, str], *, upgraded: bool) -> None:
    example = yaml.safe_load(EXAMPLE_SETTINGS.read_bytes())
    models, routes = example["models"], {"rehearsal": {"api": "simulated", "error_rate": 0.004}}
    quiz = Archive.of_lab(root).runs_of(weekly.WEEKLY)  # a later demo in this folder keeps the dates of the first
    models |= weekly.models(quiz[0].day + timedelta(weeks=weekly.FIRST_WEEK) if quiz else utc_now().date())
    if upgraded:
        models["beta"]["id"] = "beta-2"
    # An earlier demo in this folder may have asked the real models, and its studies still name them.
    if real or (root / "studies" / "code").exists():
        routes["this-machine"] = {"api": "local"}
        models |= {
            name: {"route": "this-machine", "id": id_, "maker": "Hugging Face"} for name, id_ in REAL_MODELS.items()
        }
    notes = {"notes": NOTES} if (root / NOTES).exists() else {}
    _write_yaml(root / "litmus.yaml", {**_PROFILE, **notes, "routes": routes, "models": models})


def _write_study(root: Path, kind: str, name: str, **changes: object) -> None:
    path = copy_example(root, kind, name)
    if changes:
        _write_yaml(path, yaml.safe_load(path.read_bytes()) | changes)


def _write_yaml(path: Path, settings: dict[str, Any]) -> None:
    write_whole(path, (_MARK + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=110)).encode())
