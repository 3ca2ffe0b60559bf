"""The same asks in lm-evaluation-harness. Arguments: the provider's address, asks, concurrency."""

import json
import sys
from pathlib import Path

import datasets
import lm_eval
from lm_eval.tasks import TaskManager

url, asks, concurrency = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
rows = [{"text": f"Is {number} a lucky number?", "target": "YES"} for number in range(asks)]
task = {
    "task": "lucky",
    "custom_dataset": lambda **_: {"test": datasets.Dataset.from_list(rows)},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "text",
    "doc_to_target": "target",
    "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
}
results = lm_eval.simple_evaluate(
    model="local-chat-completions",
    model_args={"model": "model-0", "base_url": f"{url}/chat/completions", "num_concurrent": concurrency},
    tasks=[task],
    task_manager=TaskManager(include_defaults=False),
    apply_chat_template=True,
    bootstrap_iters=0,
    torch_random_seed=None,
)
Path("samples.json").write_text(json.dumps(results["samples"], default=str))
