"""The sample files that lm-evaluation-harness writes with `--log_samples`."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from litmus_pipeline.collecting.importing.matching import Questions, model_named, options_in
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.readers.json_rows import read_json
from litmus_pipeline.config.readers.scalars import untyped
from litmus_pipeline.config.readers.tables import Cells
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Study

_STAMP = re.compile(r"_((\d{4}-\d\d-\d\d)T[\d.-]+)\.jsonl?$")


def lm_eval_rows(path: Path, samples: Iterable[tuple[Where, Cells]], study: Study) -> Iterator[tuple[Where, Cells]]:
    questions, shared = Questions(study), _run_facts(path, study)
    seen = set()
    for where, sample in samples:
        number, doc = str(sample.get("doc_id")), sample.get("doc")
        texts = _replies(sample.get("resps"), where)
        if (key := fingerprint([number, texts])) in seen:  # a sample is written once for each of the task's filters
            continue
        seen.add(key)
        words = {name: str(v) for name, v in doc.items() if isinstance(v, str)} if isinstance(doc, dict) else {}
        ids = [value for name, value in words.items() if re.search(r"(^|_)(id|idx)$", name.lower())]
        item = questions.item([*ids, number], list(words.values()), where)
        asked = shared | {"item": item, "shown_options": options_in(_prompt(sample), study.by_id[item].options)}
        yield from ((where, asked | {"repeat": n, "text": text}) for n, text in enumerate(texts))


def _prompt(sample: Cells) -> str:
    match sample.get("arguments"):
        case {"gen_args_0": {"arg_0": str(prompt)}} | [[str(prompt), *_], *_]:
            return prompt
    return ""


def _replies(resps: object, where: Where) -> list[str]:
    """What the model wrote, before any filter."""
    match resps:
        case [[*texts]] if all(isinstance(text, str) for text in texts):
            return [str(text) for text in texts]
    raise BadInput("this task scored likelihoods, so it holds no replies. Import a `generate_until` task.", where)


def _run_facts(path: Path, study: Study) -> Cells:
    """The model and the time are in the results file of the same run; the day is also in this file's name."""
    if not (stamp := _STAMP.search(path.name)):
        return {}
    # With `--output_path NAME.json` it is NAME_DATE.json.
    for results in sorted(path.parent.glob(f"*_{stamp[1]}.json")):
        match None if results.name.startswith(("samples_", ".")) or results == path else untyped(read_json(results)):
            case {"model_name": str(name), "date": float(seconds) | int(seconds)} if 0 < seconds < 1e10:
                return {"model": model_named(study, name), "asked_at": datetime.fromtimestamp(seconds, UTC)}
    return {"asked_at": stamp[2]}
