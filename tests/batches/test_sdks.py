"""The providers' own SDKs accept the stand-in, and send what Litmus sends.

Each driver makes a batch of the given requests, and returns the replies by id, the listed batches and the state of a
second batch, which it cancels.
"""

import json

import pytest

from tests.batches.stand_in import KEY, Refusal
from tests.batches.world import echo, lab_for, run


def with_openai(server, requests):
    import openai

    client = openai.OpenAI(api_key=KEY, base_url=server.url, _strict_response_validation=True)
    endpoint = "/v1/chat/completions"
    lines = (
        json.dumps({"custom_id": name, "method": "POST", "url": endpoint, "body": body}) for name, body in requests
    )
    file = client.files.create(file=("asks.jsonl", "\n".join(lines).encode()), purpose="batch")
    settings = {"input_file_id": file.id, "endpoint": endpoint, "completion_window": "24h", "metadata": {"name": "x"}}
    made, other = (client.batches.create(**settings) for _ in range(2))
    server.end(server.job(made.id))
    ended = client.batches.retrieve(made.id)
    assert (ended.status, ended.request_counts.failed) == ("completed", 1)
    [failed], rows = (
        [json.loads(line) for line in client.files.content(name).content.splitlines()]
        for name in (ended.error_file_id, ended.output_file_id)
    )
    assert failed["response"]["status_code"] == 400
    completions = {r["custom_id"]: openai.types.chat.ChatCompletion.model_validate(r["response"]["body"]) for r in rows}
    texts = {name: each.choices[0].message.content for name, each in completions.items()}
    return texts, [each.id for each in client.batches.list()], client.batches.cancel(other.id).status == "cancelled"


def with_anthropic(server, requests):
    import anthropic

    batches = anthropic.Anthropic(api_key=KEY, base_url=server.url, _strict_response_validation=True).messages.batches
    rows = [{"custom_id": name, "params": body} for name, body in requests]
    made, other = (batches.create(requests=rows) for _ in range(2))
    server.end(server.job(made.id))
    results = {row.custom_id: row.result for row in batches.results(made.id)}
    assert [each.error.error.type for each in results.values() if each.type == "errored"] == ["invalid_request_error"]
    texts = {name: each.message.content[0].text for name, each in results.items() if each.type == "succeeded"}
    return texts, [each.id for each in batches.list()], batches.cancel(other.id).request_counts.canceled == 2


def with_gemini(server, requests):
    from google import genai

    client = genai.Client(api_key=KEY, http_options={"base_url": server.url, "api_version": "v1beta"})
    rows = [
        {
            "model": body["model"],
            "contents": body["contents"],
            "config": body["generationConfig"] | {"systemInstruction": body["systemInstruction"]},
            "metadata": {"key": name},
        }
        for name, body in requests
    ]
    made, other = (client.batches.create(model="m0", src=rows, config={"display_name": "x"}) for _ in range(2))
    server.end(server.job(made.name))
    ended = client.batches.get(name=made.name)
    assert ended.state == "JOB_STATE_SUCCEEDED"
    assert [row.error.code for row in ended.dest.inlined_responses if row.error] == [3]
    texts = {row.metadata["key"]: row.response.text for row in ended.dest.inlined_responses if not row.error}
    client.batches.cancel(name=other.name)
    listed = list(client.batches.list())
    return texts, [each.name for each in listed], listed[0].state == "JOB_STATE_CANCELLED"


def with_openrouter(server, requests):
    from openrouter import OpenRouter

    def paged(page):
        while page:
            yield from page.result.data
            page = page.next()

    batch = OpenRouter(api_key=KEY, server_url=server.url).batch
    rows, hosts = [{"custom_id": name, "body": body} for name, body in requests], server.jobs[0].sent.get("provider")
    settings = {"endpoint": "/v1/chat/completions", "model": "m0", **({"provider": hosts} if hosts else {})}
    made, other = (batch.create_batches(**settings, requests=rows) for _ in range(2))
    server.end(server.job(made.id))
    assert batch.get_batches(id=made.id).usage.cost > 0
    results = list(paged(batch.get_results(id=made.id)))
    assert [row.error.message for row in results if row.error] == ["too long"]
    texts = {row.custom_id: row.response.body.choices[0].message.content for row in results if row.response}
    return texts, [each.id for each in paged(batch.list())], batch.cancel(id=other.id).status == "cancelled"


DRIVERS = {"openai": with_openai, "anthropic": with_anthropic, "gemini": with_gemini, "openrouter": with_openrouter}


@pytest.mark.slow
def test_the_official_sdk_takes_a_batch_through_its_life_with_the_same_requests(tmp_path, server):
    server.respond = lambda prompt: Refusal(400, "too long") if "Is 1 " in prompt else echo(prompt)
    run(lab_for(tmp_path, server), server)
    [ours] = server.jobs
    texts, listed, cancelled = DRIVERS[server.dialect.api](server, ours.requests)

    prompts = {name: server.dialect.prompt_of(body) for name, body in ours.requests}
    assert texts == {name: echo(prompt) for name, prompt in prompts.items() if "Is 1 " not in prompt}
    assert listed == [job.id for job in reversed(server.jobs)]
    assert cancelled
    theirs = server.jobs[1]
    assert (ours.model, ours.requests) == (theirs.model, theirs.requests)
    assert ours.sent.keys() <= theirs.sent.keys()
