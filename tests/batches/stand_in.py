"""A provider with a batch API, on loopback. `dialects` gives it each provider's paths and bodies."""

import json
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from litmus_pipeline.common.clock import utc_now

KEY = "sk-stand-in-0123456789abcdef"
SECRET = "acct7f3e"  # in every id that the provider makes
INPUT_TOKENS, OUTPUT_TOKENS = 100, 10
FULL_USD = 0.0002  # of a call at `PRICE`
PRICE = {"input": 1, "output": 10}
PAGE = 2  # so that a few batches or rows fill several pages


@dataclass
class Refusal(Exception):
    """An error: of a request, or, returned by `respond`, of one row."""

    status: int
    message: str = "failed"


@dataclass
class Job:
    id: str
    model: str
    requests: list  # each an id and a body
    created: float
    label: str = ""
    state: str = "running"
    fault: str = "invalid_request"  # OpenAI's code for it, if it fails whole
    rows: list = field(default_factory=list)  # each an id and a text, a `Refusal`, or None if it was not run
    answered: int = 0
    sent: dict = field(default_factory=dict)  # the request that made it


class StandIn(ThreadingHTTPServer):
    """A batch ends at once if `prompt`, and else at `end`. `billed` counts each prompt that is answered, by model.

    `before` and `after` see each request's method and path. They may raise a `Refusal`, or return True to hang up.
    """

    daemon_threads = True

    def __init__(self, dialect, respond=lambda prompt: "YES", clock=utc_now, prompt=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.dialect, self.respond, self.clock, self.prompt = dialect(self), respond, clock, prompt
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = self.root + self.dialect.path
        self.keys = {KEY}
        self.jobs, self.files, self.singles, self.billed = [], {}, [], Counter()
        self.before = self.after = lambda method, path: None
        self.tamper = lambda rows: rows
        self.lock = threading.RLock()
        self._made = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that are killed leave broken pipes behind."""

    def new_id(self, prefix):
        self._made += 1
        return f"{prefix}{SECRET}{self._made:04}"

    def create(self, model, requests, label="", sent=None):
        if len({name for name, _ in requests}) != len(requests):
            raise Refusal(400, "ids must be unique")
        job = Job(self.new_id(self.dialect.prefix), model, requests, int(self.clock().timestamp()), label, sent=sent)
        self.jobs.append(job)
        return job

    def job(self, name):
        found = next((job for job in self.jobs if job.id == name), None)
        if found is None:
            raise Refusal(404, f"no batch {name}")
        if self.prompt:
            self.end(found)
        return found

    def end(self, job=None, state="completed", run=None):
        """End a batch, or all. Only the first `run` requests are run. Rows come back in reverse order."""
        for each in [job] if job else self.jobs:
            if each.state == "running":
                count = len(each.requests) if run is None else run
                rows = [
                    (name, self.answer(each.model, body) if number < count else None)
                    for number, (name, body) in enumerate(each.requests)
                ]
                each.state, each.rows = state, rows[::-1]
                each.answered = sum(isinstance(text, str) for _, text in rows)

    def answer(self, model, body):
        text = self.respond(prompt := self.dialect.prompt_of(body))
        if isinstance(text, str):
            self.billed[model.removeprefix("models/"), prompt] += 1
        return text

    def single(self, model, body):
        self.singles.append(body)
        if isinstance(text := self.answer(model, body), Refusal):
            raise text
        return self.dialect.reply(model, text, body)

    def page(self, after):
        """The newest first, and whether there are more."""
        jobs = self.jobs[::-1]
        start = [job.id for job in jobs].index(after) + 1 if after else 0
        return [self.job(job.id) for job in jobs[start : start + PAGE]], start + PAGE < len(jobs)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, (_, _, path, query, _) = self.server, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        with server.lock:
            try:
                if server.before(self.command, path):
                    self.close_connection = True
                    return
                if server.dialect.key_of(self.headers) not in server.keys:
                    raise Refusal(401, "invalid api key")
                server.headers = self.headers
                status, body = server.dialect.handle(self.command, path, dict(parse_qsl(query)), data, self.headers)
                if server.after(self.command, path):
                    self.close_connection = True
                    return
            except Refusal as refusal:
                status, body = refusal.status, server.dialect.error(refusal)
        is_lines = isinstance(body, list)
        content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in body) if is_lines else json.dumps(body)
        self.send_response(status)
        self.send_header("content-type", "application/binary" if is_lines else "application/json")
        self.send_header("content-length", str(len(content.encode())))
        self.end_headers()
        self.wfile.write(content.encode())

    do_GET = do_POST

    def log_message(self, *args):
        pass
