"""The scripted model over HTTP on loopback, with CORS, for tests in a browser."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scripted.model import ScriptedModel


@contextmanager
def model_server():
    model, closing = ScriptedModel(), threading.Event()
    model.allows_origin = True

    class Handler(BaseHTTPRequestHandler):
        def _begin(self, status, headers):
            self.send_response(status)
            allowed = ("Origin", "Headers") if model.allows_origin else ()
            for name in allowed:
                wanted = self.headers.get("Access-Control-Request-Headers", "*")
                self.send_header(
                    f"Access-Control-Allow-{name}", "*" if name == "Origin" else wanted
                )
            for name, value in (headers | {"Access-Control-Expose-Headers": "*"}).items():
                self.send_header(name, value)
            self.end_headers()

        def do_OPTIONS(self):
            self._begin(204, {})

        def do_POST(self):
            data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            served = model.serve(self.command, self.path, dict(self.headers), data)
            with suppress(ConnectionError):
                if served.body:
                    self._begin(
                        served.status, {"Content-Type": "text/event-stream"} | served.headers
                    )
                    self.wfile.write(served.body)
                if served.stalls:
                    closing.wait(60)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            closing.set()
            server.shutdown()
    assert not model.violations
