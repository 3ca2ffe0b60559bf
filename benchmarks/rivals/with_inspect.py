"""The same asks in Inspect AI. Arguments: the provider's address, asks, concurrency."""

import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import exact

url, asks, concurrency = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
samples = [Sample(input=f"Is {number} a lucky number?", target="YES") for number in range(asks)]
(log,) = inspect_ai.eval(
    inspect_ai.Task(dataset=samples, scorer=exact()),
    model=get_model("openai-api/loopback/model-0", base_url=url, api_key="none"),
    max_connections=concurrency,
    display="none",
    log_dir="logs",
)
sys.exit(log.status != "success")
