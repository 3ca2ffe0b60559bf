"""From a model's id to a GGUF file on this machine."""

from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from litmus_pipeline.common.extras import install_hint
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.common.terminal import say
from litmus_pipeline.routes.base import RouteUnavailable

_CHECKPOINT = ["config.json", "tokenizer*.json", "special_tokens_map.json", "merges.txt", "model*.safetensors"]


def fetch(model_id: str) -> Path:
    """The model's GGUF file, downloaded and converted if this is its first use."""
    if not all(map(find_spec, ("gguf", "huggingface_hub", "xllamacpp"))):
        raise RouteUnavailable(f"the `local` api is an optional extra. Run `{install_hint('local')}`.")
    if model_id.startswith(("/", "~")):
        return _from_disk(Path(model_id).expanduser())
    if model_id.endswith(".gguf"):
        owner, name, file = model_id.split("/", 2)
        return _existing(_download(f"{owner}/{name}", [file]) / file)
    # The revision that was first fetched stays in use, and the hub is not asked again.
    kept = _cache() / model_id.replace("/", "--")
    if found := min(kept.glob("*.gguf"), default=None):
        return found
    snapshot = _download(model_id, _CHECKPOINT)
    return _converted(snapshot, kept / f"{Path(model_id).name}-{snapshot.name[:8]}-Q8_0.gguf")


def _cache() -> Path:
    return user_cache_path("litmus") / "models"


def _existing(path: Path) -> Path:
    if not path.exists():
        raise RouteUnavailable(f"there is no model at {path}. Mend the model's `id`.")
    return path


def _from_disk(path: Path) -> Path:
    if _existing(path).is_file():
        return path
    files = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(path.glob("*.safetensors"))]
    return _converted(path, _cache() / f"{path.name}-{fingerprint(files)[:8]}-Q8_0.gguf")


def _download(repository: str, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repository, allow_patterns=patterns))
    except Exception as error:  # the hub's client lets the errors of several libraries through
        raise RouteUnavailable(
            f"{repository} could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check the model's `id` and the network, or give the absolute path of a GGUF file."
        ) from error


def _converted(folder: Path, target: Path) -> Path:
    from litmus_pipeline.routes.local.convert import convert

    aside = target.with_suffix(".part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                say(f"Converting {target.stem} for llama.cpp. This happens once.")
                convert(folder, aside)
                aside.replace(target)
    except (OSError, ValueError, KeyError) as error:
        message = f"the model in {folder} could not be converted: {error}. Give a GGUF file as its `id`."
        raise RouteUnavailable(message) from error
    return target
