"""A new lab's files, from the examples."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml
from pydantic import ValidationError

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.config.readers.faults import explain
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import KIND_NAMES, kind_named
from litmus_pipeline.redaction.names import public_id, without_folders
from litmus_pipeline.routes.settings import CheckedRoute
from litmus_pipeline.scaffold import schemas

EXAMPLE_SETTINGS = Path(__file__).with_name("litmus.yaml")
_FEATURES = Path(__file__).with_name("examples")  # studies that show a feature, beside each kind's own example
EXAMPLE_NAMES = (*KIND_NAMES, *sorted(path.parent.name for path in _FEATURES.glob("*/study.yaml")))
_IGNORED = b"# Keys, and the originals with their account details, must stay private.\n.env\n/data/\n/site/\n"


def start_lab(
    root: Path,
    kinds: Sequence[str],
    model_ids: Sequence[str] = (),
    base_url: str | None = None,
    questions: Path | None = None,
) -> list[Path]:
    """Returns the files to edit. Nothing that is already there is replaced, and a refusal writes nothing."""
    if root.is_file():
        raise BadInput("this is a file. Name a folder for the lab.", Where(root))
    for kind in kinds:
        _check_study(root, kind, questions)
    if base_url and not model_ids:
        raise BadInput("--base-url needs a model to ask. Add --model ID.")
    written = []
    if not (settings := root / "litmus.yaml").exists():
        text = _real_settings(model_ids, base_url) if model_ids else _example_settings()
        write_whole(settings, _schema_line(".", "litmus") + text.encode())
        written.append(settings)
    elif model_ids:
        raise BadInput(
            "this lab has its settings. Add the model under `models`, and leave out --model.", Where(settings)
        )
    models = list(read_yaml(settings).data.get("models") or ())
    if not (root / ".gitignore").exists():
        write_whole(root / ".gitignore", _IGNORED)
    schemas.write_schemas(root / schemas.FOLDER)
    for kind in dict.fromkeys(kinds):
        written += _own_study(root, kind, models, questions) if questions else [_example_study(root, kind, models)]
    return written


def copy_example(root: Path, kind: str, name: str) -> Path:
    """Copies bytes and not permissions, since the package may be read-only."""
    source = kind_named(kind).folder / "example" if kind in KIND_NAMES else _FEATURES / kind
    target = root / "studies" / name
    for path in source.rglob("*.*"):
        heading = _schema_line("../..", "study") if path.name == "study.yaml" else b""
        write_whole(target / path.relative_to(source), heading + path.read_bytes())
    return target / "study.yaml"


def _check_study(root: Path, kind: str, questions: Path | None) -> None:
    if kind not in EXAMPLE_NAMES:
        raise BadInput(f"unknown kind {kind!r}. {choices(kind, EXAMPLE_NAMES)}")
    if (folder := root / "studies" / kind).exists():
        raise BadInput("this study is already there. Edit it, or choose another --kind or folder.", Where(folder))
    if questions is None:
        return
    if not questions.is_file():
        raise BadInput("there is no such file. Give --questions a table, or a text of one a line.", Where(questions))
    fields = kind_named(kind).study_type.model_fields if kind in KIND_NAMES else {}
    required = {name for name, field in fields.items() if field.is_required()}
    if "questions" not in fields or required - {"kind", "models", "questions"}:
        raise BadInput(f"a {kind} study needs more than questions. Leave out --questions, and edit the example.")


def _example_settings() -> str:
    return EXAMPLE_SETTINGS.read_text(encoding="utf-8")


def _real_settings(model_ids: Sequence[str], base_url: str | None) -> str:
    """The example's file, with these models in place of the simulated ones."""
    route = {"api": "openai", "base_url": base_url} if base_url else {"api": "openrouter"}
    try:
        CheckedRoute.model_validate(route)
    except ValidationError as error:
        raise BadInput(f"--base-url: {explain(error, CheckedRoute, route).message}") from None
    ids = list(dict.fromkeys(model_ids))
    for model_id in ids:
        if not re.fullmatch(r"[^\s,]*[^\s,/]", model_id):
            raise BadInput(f"{model_id!r} is not a model's id. Give each id its own --model, without spaces or commas.")
    names = [without_folders(model_id).rpartition("/")[2] for model_id in ids]
    key = "add `key_env: NAME` if it needs a key" if base_url else "export OPENROUTER_API_KEY, or put it in .env"
    lines = ["routes:", f"  main: {_inline(route)}   # {key}", "", "models:   # by the name that the site shows"]
    for name, model_id in zip(names, ids, strict=True):
        maker = {"maker": model_id.partition("/")[0]} if "/" in model_id and not base_url else {}
        shown = name if names.count(name) == 1 else public_id(model_id)
        lines.append(f"  {_inline({shown: {'route': 'main', 'id': model_id, **maker}})[1:-1]}")
    return _example_settings().partition("\nroutes:\n")[0] + "\n" + "\n".join(lines) + "\n"


def _example_study(root: Path, kind: str, models: list[str]) -> Path:
    """In a lab that lacks the example's simulated models, the lab's own take their places."""
    path = copy_example(root, kind, kind)
    invented = list(yaml.safe_load(_example_settings())["models"])
    if models and not set(invented) <= set(models):
        one = f"(?:{'|'.join(invented)})"
        text = re.sub(rf"\[{one}(?:, {one})*\]", lambda _: _inline(models), path.read_text(encoding="utf-8"))
        write_whole(path, re.sub(rf"(?<=: ){one}\b", lambda _: _inline(models[:1])[1:-1], text).encode())
    return path


def _own_study(root: Path, kind: str, models: list[str], questions: Path) -> list[Path]:
    """Without the example's title and description, which would be published as this study's."""
    folder = root / "studies" / kind
    copy = folder / f"questions{questions.suffix}"
    lines = [
        f"kind: {kind}",
        "# title: The heading on the site",
        "# about: What the study is for, in Markdown.",
        f"models: {_inline(models)}   # names from litmus.yaml",
        f"questions: {copy.name}   # a copy: edit this one",
    ]
    write_whole(copy, questions.read_bytes())
    write_whole(folder / "study.yaml", _schema_line("../..", "study") + "\n".join([*lines, ""]).encode())
    return [folder / "study.yaml", copy]


def _inline(value: object) -> str:
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**6).strip()


def _schema_line(root: str, name: str) -> bytes:
    return f"# yaml-language-server: $schema={root}/{schemas.FOLDER}/{name}.schema.json\n".encode()
