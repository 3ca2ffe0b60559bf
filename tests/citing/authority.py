"""A timestamp authority on loopback: `openssl ts` behind an HTTP server."""

import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CONFIG = """
[tsa]
default_tsa = own
[own]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
[req]
distinguished_name = names
[names]
[root]
basicConstraints = critical,CA:true
keyUsage = critical,keyCertSign
[signer]
extendedKeyUsage = critical,timeStamping
"""


class Authority:
    """`answer` turns a request into a status and a body. A test may replace it."""

    def __init__(self, folder):
        self.folder, self.roots, self.requests, self.url = folder, folder / "root.pem", [], None
        self.answer = lambda request: (200, self.sign(request))
        (folder / "openssl.cnf").write_text(CONFIG)
        new = "req -x509 -config openssl.cnf -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        self.openssl(f"{new} -extensions root -subj /CN=Root -keyout root.key -out root.pem")
        issued = "-CA root.pem -CAkey root.key"
        self.openssl(f"{new} -extensions signer -subj /CN=Notary -keyout signer.key -out signer.pem {issued}")

    def openssl(self, arguments, given=b""):
        command = ["openssl", *arguments.split()]
        return subprocess.run(command, cwd=self.folder, input=given, capture_output=True, check=True).stdout

    def sign(self, request):
        (self.folder / "request.tsq").write_bytes(request)
        return self.openssl("ts -reply -config openssl.cnf -queryfile request.tsq")

    @contextmanager
    def serving(self):
        authority = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                authority.requests.append(request := self.rfile.read(int(self.headers["content-length"])))
                status, body = authority.answer(request)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            self.url = f"http://127.0.0.1:{server.server_port}/tsa"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield self
            finally:
                server.shutdown()
