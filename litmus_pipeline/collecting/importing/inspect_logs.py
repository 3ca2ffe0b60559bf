"""Inspect AI's logs, `.eval` and `.json`. Only the fields named here are read; scores are not."""

import sys
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from litmus_pipeline.collecting.importing.matching import Questions, model_named, options_in
from litmus_pipeline.config.readers.tables import Cells
from litmus_pipeline.config.readers.text import MAX_TABLE_BYTES, check_zip, read_text
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Study

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile


class _ContentPart(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    role: str = "user"
    content: str | list[_ContentPart]


class _Choice(BaseModel):
    message: _Message
    stop_reason: str | None = None


class _Usage(BaseModel):
    input_tokens: int = 0
    input_tokens_cache_read: int | None = None
    input_tokens_cache_write: int | None = None
    output_tokens: int = 0
    reasoning_tokens: int | None = None


class _Output(BaseModel):
    model: str = ""
    choices: list[_Choice] = []
    usage: _Usage | None = None
    time: float | None = None
    error: str | None = None


class _Error(BaseModel):
    message: str


class _Sample(BaseModel):
    id: int | str
    epoch: int
    input: str | list[_Message]
    choices: list[str] | None = None
    messages: list[_Message] = []
    output: _Output = _Output()
    error: _Error | None = None
    started_at: str | None = None
    attachments: dict[str, str] = {}

    def text(self, message: _Message) -> str:
        """Without reasoning or images. Long texts are stored apart, as attachments."""
        content = message.content
        parts = [content] if isinstance(content, str) else [part.text for part in content if part.type == "text"]
        apart = {f"attachment://{name}": text for name, text in self.attachments.items()}
        return "\n".join(apart.get(part, part) for part in parts)


class _Eval(BaseModel):
    model: str
    created: str


class _Log(BaseModel):
    eval: _Eval
    samples: list[_Sample] | None = None


def inspect_rows(path: Path, study: Study) -> Iterator[tuple[Where, Cells]]:
    where, questions, is_empty = Where(path), Questions(study), True
    for run, sample in _samples(path):
        if _was_asked(sample):
            shared, is_empty = {"model": model_named(study, run.model), "asked_at": run.created}, False
            yield where, shared | _question(sample, study, questions, where) | _outcome(sample)
    if is_empty:
        raise BadInput("this Inspect AI log holds no replies. Run the task without --no-log-samples.", where)


def _samples(path: Path) -> Iterator[tuple[_Eval, _Sample]]:
    try:
        if path.suffix.lower() == ".eval":
            yield from _zipped_samples(path)
        else:
            log = _Log.model_validate_json(read_text(path, MAX_TABLE_BYTES))
            yield from ((log.eval, each) for each in sorted(log.samples or [], key=lambda s: (str(s.id), s.epoch)))
    except (ValidationError, KeyError, zipfile.BadZipFile, ZstdError):
        message = "this is not a whole Inspect AI log. Copy it again once its run has ended."
        raise BadInput(message, Where(path)) from None


def _zipped_samples(path: Path) -> Iterator[tuple[_Eval, _Sample]]:
    check_zip(path)
    with zipfile.ZipFile(path) as archive:
        names = set(archive.namelist())
        log = _Log.model_validate_json(archive.read("header.json" if "header.json" in names else "_journal/start.json"))
        for name in sorted(name for name in names if name.startswith("samples/") and name.endswith(".json")):
            yield log.eval, _Sample.model_validate_json(archive.read(name))


def _was_asked(sample: _Sample) -> bool:
    """A sample that was cancelled is no error of the model's."""
    return bool(sample.output.choices or (sample.error and "CancelledError" not in sample.error.message))


def _question(sample: _Sample, study: Study, questions: Questions, where: Where) -> Cells:
    messages = [_Message(content=sample.input)] if isinstance(sample.input, str) else sample.input
    item = questions.item([str(sample.id)], [sample.text(message) for message in messages], where)
    # A dataset's shuffle shows in `choices`. A solver's shows only in the prompt, which matches the reply.
    prompt = "\n".join(sample.text(message) for message in sample.messages or messages if message.role == "user")
    shown = options_in(prompt, study.by_id[item].options) or sample.choices
    return {"item": item, "repeat": sample.epoch - 1, "shown_options": shown} | (
        {"asked_at": sample.started_at} if sample.started_at else {}
    )


def _outcome(sample: _Sample) -> Cells:
    output = sample.output
    if not output.choices or output.error:  # beside a reply, the sample's error is its scorer's
        return {"error": sample.error.message if sample.error else output.error}
    choice = output.choices[0]
    cells: Cells = {
        "text": sample.text(choice.message),
        "finish_reason": choice.stop_reason,
        "served_model": output.model or None,
        "latency_s": output.time,
    }
    if usage := output.usage:
        cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        cells["input_tokens"] = usage.input_tokens + cached
        cells["output_tokens"] = usage.output_tokens
        cells["reasoning_tokens"] = usage.reasoning_tokens
    return cells
