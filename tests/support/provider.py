"""A provider on loopback that answers as a test tells it to."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from litmus_pipeline.collecting.executor.canaries import PROMPT as CANARY


@dataclass
class Response:
    """A whole HTTP response. A body of bytes goes out as it is, anything else as JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(text, model="served-1", cost=0.001, finish_reason="stop"):
    return {
        "model": model,
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}],
        "usage": {"prompt_tokens": 80, "completion_tokens": 2, "total_tokens": 82, "cost": cost},
    }


def is_canary(request):
    return request["messages"][-1]["content"] == CANARY


def too_long(request):
    """Turns a prompt away as too long. A canary gets its reply, which shows that the fault is the prompt's own."""
    error = {"error": {"code": "context_length_exceeded", "message": "maximum context length"}}
    return "OK" if is_canary(request) else Response(400, error)


class Provider(ThreadingHTTPServer):
    """`respond(request_body)` gives a reply's text, a `Response`, or None to drop the connection.

    With `started=False` it has its address, but refuses connections until `start`.
    """

    daemon_threads = True
    request_queue_size = 512

    def __init__(self, respond=lambda request: "YES", started=True):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        self.respond = respond
        self.requests = []
        self.seen = []  # the path and headers of each request
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._started = False
        if started:
            self.start()

    def start(self):
        if not self._started:
            self._started = True
            self.server_activate()
            threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        if self._started:
            self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that time out or are killed leave broken pipes behind."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        self.server.requests.append(request)
        self.server.seen.append((self.path, self.headers))
        response = self.server.respond(request)
        if response is None:
            self.close_connection = True
            return
        if isinstance(response, str):
            response = Response(200, completion(response, request.get("model")))
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(body),
            **response.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *args):
        pass
