"""Each provider's batch protocol, as the stand-in speaks it. `test_sdks` holds these to the providers' own SDKs."""

import json
import re
from datetime import UTC, datetime
from email import message_from_bytes

from tests.batches.stand_in import FULL_USD, INPUT_TOKENS, OUTPUT_TOKENS, PAGE, SECRET, Refusal

_TYPES = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error"}


def _time(job):
    return datetime.fromtimestamp(job.created, UTC).isoformat().replace("+00:00", "Z")


class Dialect:
    """`routes` gives, for each pattern of a method and a path, the name of the method that answers it."""

    def __init__(self, server):
        self.server = server

    def handle(self, method, path, query, data, headers):
        for pattern, name in self.routes.items():
            if found := re.fullmatch(pattern, f"{method} {path}"):
                self.query, self.data, self.headers = query, data, headers
                answer = getattr(self, name)(*found.groups())
                return answer if isinstance(answer, tuple) else (200, answer)
        raise Refusal(404, "")

    @property
    def body(self):
        return json.loads(self.data)

    def key_of(self, headers):
        return headers.get(self.key_header, "").removeprefix("Bearer ")

    def prompt_of(self, body):
        return body["messages"][-1]["content"]

    def rows(self, job):
        return [self.row(job, name, result) for name, result in self.server.tamper(job.rows)]

    def get(self, name):
        return self.described(self.server.job(name))

    def cancel(self, name):
        self.server.end(job := self.server.job(name), "cancelled", run=1)
        return self.described(job)

    def listing(self):
        jobs, more = self.server.page(self.query.get(self.cursor))
        first, last = (jobs[0].id, jobs[-1].id) if jobs else (None, None)
        data = [self.described(job) for job in jobs]
        return {"object": "list", "data": data, "first_id": first, "last_id": last, "has_more": more}

    def single(self):
        return self.server.single(self.body["model"], self.body)


class OpenAi(Dialect):
    api, path, prefix, key_header, cursor = "openai", "/v1", "batch_", "authorization", "after"
    routes = {
        "POST /v1/chat/completions": "single",
        "POST /v1/files": "upload",
        "GET /v1/files/([^/]+)/content": "content",
        "POST /v1/batches": "create",
        "GET /v1/batches": "listing",
        "GET /v1/batches/([^/]+)": "get",
        "POST /v1/batches/([^/]+)/cancel": "cancel",
    }

    def upload(self):
        form = message_from_bytes(f"content-type: {self.headers['content-type']}\r\n\r\n".encode() + self.data)
        parts = {part.get_param("name", header="content-disposition"): part for part in form.get_payload()}
        assert parts["purpose"].get_payload() == "batch"
        assert parts["file"].get_filename().endswith(".jsonl")
        data = parts["file"].get_payload(decode=True)
        self.server.files[name := self.server.new_id("file-")] = [json.loads(line) for line in data.splitlines()]
        facts = {"bytes": len(data), "created_at": 1, "filename": parts["file"].get_filename(), "status": "processed"}
        return {"id": name, "object": "file", "purpose": "batch", **facts}

    def create(self):
        lines = self.server.files[self.body["input_file_id"]]
        assert {(line["method"], line["url"]) for line in lines} == {("POST", self.body["endpoint"])}
        (model,) = {line["body"]["model"] for line in lines}
        requests = [(line["custom_id"], line["body"]) for line in lines]
        return self.described(self.server.create(model, requests, self.body.get("metadata"), self.body))

    def content(self, name):
        kind, _, batch = name.removeprefix("file-").partition("-")
        rows = self.rows(self.server.job(batch))
        return [row for row in rows if (kind == "out") == ((row["response"] or {}).get("status_code") == 200)]

    def described(self, job):
        ended, total = job.state not in ("running", "failed"), len(job.requests)
        fault = {"code": job.fault, "message": f"{job.id} could not be run."}
        return {
            "id": job.id,
            "object": "batch",
            "endpoint": "/v1/chat/completions",
            "completion_window": "24h",
            "input_file_id": (job.sent or {}).get("input_file_id", "file-0"),
            "created_at": job.created,
            "status": "in_progress" if job.state == "running" else job.state,
            "metadata": job.label or None,
            "errors": {"object": "list", "data": [fault]} if job.state == "failed" else None,
            "output_file_id": f"file-out-{job.id}" if ended and job.answered else None,
            "error_file_id": f"file-err-{job.id}" if ended and job.answered < total else None,
            "request_counts": {"total": total, "completed": job.answered, "failed": ended * (total - job.answered)},
        }

    def row(self, job, name, result):
        row = {"id": f"req_{job.id}", "custom_id": name, "response": None, "error": None}
        if result is None:
            return row | {"error": {"code": f"batch_{job.state}", "message": f"{job.id} did not run this."}}
        is_text = isinstance(result, str)
        body = self.reply(job.model, result) if is_text else self.error(result)
        return row | {
            "response": {"status_code": 200 if is_text else result.status, "request_id": job.id, "body": body}
        }

    def reply(self, model, text, request=None):
        message = {"role": "assistant", "content": text, "refusal": None}
        choice = {"index": 0, "finish_reason": "stop", "native_finish_reason": "stop", "logprobs": None}
        counts = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return {
            "id": f"chatcmpl-{SECRET}",
            "object": "chat.completion",
            "created": 1,
            "model": model,
            "service_tier": (request or {}).get("service_tier", "default"),
            "choices": [choice | {"message": message}],
            "usage": counts | {"total_tokens": INPUT_TOKENS + OUTPUT_TOKENS},
        }

    def error(self, refusal):
        return {"error": {"message": refusal.message, "type": _TYPES.get(refusal.status, "api_error"), "param": None}}


class OpenRouter(OpenAi):
    api, path = "openrouter", "/api/v1"
    routes = {
        "POST /api/v1/chat/completions": "single",
        "POST /api/v1/batches": "create",
        "GET /api/v1/batches": "listing",
        "GET /api/v1/batches/([^/]+)": "get",
        "GET /api/v1/batches/([^/]+)/results": "results",
        "POST /api/v1/batches/([^/]+)/cancel": "cancel",
    }

    def create(self):
        body = self.body
        if list(body)[-1] != "requests" or body.get("provider", {}).keys() - {"only", "allow_fallbacks"}:
            raise Refusal(400, "requests must come last, and provider takes two fields")
        requests = [(row["custom_id"], row["body"]) for row in body["requests"]]
        return 202, self.described(self.server.create(body["model"], requests, sent=body))

    def results(self, name):
        if (job := self.server.job(name)).state != "completed":
            raise Refusal(409, f"{name} has no results")
        rows, start = self.rows(job), int(self.query.get("cursor", 0))
        more = start + PAGE < len(rows)
        cursor = str(start + PAGE) if more else None
        return {"object": "list", "data": rows[start : start + PAGE], "has_more": more, "next_cursor": cursor}

    def described(self, job):
        tokens = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 110}
        usage = {name: job.answered * count for name, count in tokens.items()} | {"cost": job.answered * FULL_USD / 2}
        shared = ("id", "object", "endpoint", "completion_window", "created_at", "status", "request_counts")
        return {name: value for name, value in super().described(job).items() if name in shared} | {
            "model": job.model,
            "error": {"message": f"{job.id} is invalid."} if job.state == "failed" else None,
            "usage": None if job.state in ("running", "failed") else usage,
            **dict.fromkeys(("expires_at", "finalized_at", "provider", "results")),
        }

    def row(self, job, name, result):
        if isinstance(result, Refusal):
            return {"id": job.id, "custom_id": name, "response": None, "error": self.error(result)["error"]}
        return super().row(job, name, result)


class Anthropic(Dialect):
    api, path, prefix, key_header, cursor = "anthropic", "", "msgbatch_", "authorization", "after_id"
    routes = {
        "POST /v1/messages": "single",
        "POST /v1/messages/batches": "create",
        "GET /v1/messages/batches": "listing",
        "GET /v1/messages/batches/([^/]+)": "get",
        "GET /v1/messages/batches/([^/]+)/results": "results",
        "POST /v1/messages/batches/([^/]+)/cancel": "cancel",
    }

    def key_of(self, headers):
        """Each version is taken only with the header with which it has been seen."""
        return headers.get("x-api-key") if headers["anthropic-version"] == "2023-06-01" else super().key_of(headers)

    def create(self):
        requests = [(row["custom_id"], row["params"]) for row in self.body["requests"]]
        assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) and body["max_tokens"] for name, body in requests)
        return self.described(self.server.create(requests[0][1]["model"], requests, sent=self.body))

    def results(self, name):
        return self.rows(self.server.job(name))

    def described(self, job):
        ended = job.state != "running"
        counts = dict.fromkeys(("succeeded", "errored", "canceled", "expired"), 0)
        for name, result in job.rows:
            counts[self.row(job, name, result)["result"]["type"]] += 1
        return {
            "id": job.id,
            "type": "message_batch",
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": counts | {"processing": 0 if ended else len(job.requests)},
            "created_at": _time(job),
            "expires_at": _time(job),
            "results_url": f"{self.server.root}/v1/messages/batches/{job.id}/results" if ended else None,
        }

    def row(self, job, name, result):
        if result is None:
            return {"custom_id": name, "result": {"type": "canceled" if job.state == "cancelled" else "expired"}}
        if isinstance(result, Refusal):
            return {"custom_id": name, "result": {"type": "errored", "error": self.error(result)}}
        return {"custom_id": name, "result": {"type": "succeeded", "message": self.reply(job.model, result)}}

    def reply(self, model, text, request=None):
        return {
            "id": f"msg_{SECRET}",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }

    def error(self, refusal):
        return {"type": "error", "error": {"type": _TYPES.get(refusal.status, "api_error"), "message": refusal.message}}


class Gemini(Dialect):
    api, path, prefix, key_header = "gemini", "", "batches/", "x-goog-api-key"
    routes = {
        "POST /v1beta/(models/[^/]+):generateContent": "single",
        "POST /v1beta/(models/[^/]+):batchGenerateContent": "create",
        "GET /v1beta/batches": "listing",
        "GET /v1beta/(batches/[^/:]+)": "get",
        "POST /v1beta/(batches/[^/]+):cancel": "cancel",
    }

    def prompt_of(self, body):
        return body["contents"][-1]["parts"][0]["text"]

    def single(self, model):
        return self.server.single(model, self.body)

    def create(self, model):
        batch = self.body["batch"]
        requests = [(row["metadata"]["key"], row["request"]) for row in batch["inputConfig"]["requests"]["requests"]]
        return self.described(self.server.create(model, requests, batch["displayName"], self.body))

    def cancel(self, name):
        super().cancel(name)
        return {}

    def listing(self):
        jobs, more = self.server.page(self.query.get("pageToken"))
        listed = {"operations": [self.described(job) for job in jobs]} if jobs else {}
        return listed | ({"nextPageToken": jobs[-1].id} if more else {})

    def described(self, job):
        counts = {"requestCount": str(len(job.requests)), "successfulRequestCount": str(job.answered)}
        state = {"completed": "succeeded"}.get(job.state, job.state).upper()
        batch = {"model": job.model, "displayName": job.label, "createTime": _time(job), "batchStats": counts}
        if job.state == "completed":
            batch["output"] = {"inlinedResponses": {"inlinedResponses": self.rows(job)}}
        fault = {"error": {"code": 3, "message": f"{job.id} is invalid."}} if job.state == "failed" else {}
        return {"name": job.id, "metadata": batch | {"state": f"BATCH_STATE_{state}"}, **fault}

    def row(self, job, name, result):
        if isinstance(result, Refusal):
            code = {400: 3, 404: 5, 429: 8}.get(result.status, 13)
            return {"metadata": {"key": name}, "error": {"code": code, "message": result.message}}
        return {"metadata": {"key": name}, "response": self.reply(job.model, result)}

    def reply(self, model, text, request=None):
        return {
            "responseId": f"r{SECRET}",
            "modelVersion": model.removeprefix("models/"),
            "candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [{"text": text}]}}],
            "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
        }

    def error(self, refusal):
        return {"error": {"code": refusal.status, "message": refusal.message}}


DIALECTS = {dialect.api: dialect for dialect in (OpenAi, Anthropic, Gemini, OpenRouter)}
