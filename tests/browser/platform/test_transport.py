import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from browser.driver import Rejected


class Endpoint(BaseHTTPRequestHandler):
    """Sends the request's body back at once, then breaks off or waits for the client to leave."""

    def do_OPTIONS(self):
        self.answer(204, 0)

    def do_POST(self):
        self.server.seen = self.headers
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(429, len(body) + (self.path != "/whole"))
        self.wfile.write(body)
        if self.path == "/endless":
            self.rfile.read(1)
            self.server.left.set()

    def answer(self, status, length):
        self.send_response(status)
        for name in ("Allow-Origin", "Allow-Headers", "Expose-Headers"):
            self.send_header(f"Access-Control-{name}", "*")
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Retry-After", "7")
        self.send_header("Content-Length", str(length))
        self.end_headers()


@pytest.fixture
def endpoint(worker):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.url, server.left = f"http://127.0.0.1:{server.server_port}", threading.Event()
        worker.profile.allow(server.url)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


POST = """
    from subpoint.browser.transport import FetchTransport
    headers = {"X-Key": payload.get("key", "k")}
    async with FetchTransport().open("POST", payload["url"], headers, "ø".encode()) as response:
        text = b"".join([chunk async for chunk in response.chunks()]).decode()
        return [response.status, response.header("retry-after"), response.header("x"), text]
"""


def test_a_request_carries_only_what_it_was_given(worker, endpoint):
    worker.page.evaluate("document.cookie = 'visit=1; path=/'")
    assert worker.python(POST, url=f"{endpoint.url}/whole") == [429, "7", None, "ø"]
    assert endpoint.seen["X-Key"] == "k"
    assert not {"cookie", "referer"} & {name.lower() for name in endpoint.seen}


def test_cancelling_a_stream_closes_the_connection(worker, endpoint):
    code = """
        import asyncio
        from subpoint.browser.transport import FetchTransport
        arrived = asyncio.Queue()

        async def listen():
            async with FetchTransport().open("POST", payload["url"], {}, b"first") as response:
                async for chunk in response.chunks():
                    arrived.put_nowait(chunk.decode())

        task = asyncio.create_task(listen())
        first = await arrived.get()
        task.cancel()
        await asyncio.wait([task])
        return first
    """
    assert worker.python(code, url=f"{endpoint.url}/endless") == "first"
    assert endpoint.left.wait(20)


def test_failures_name_their_cause(worker, endpoint):
    with pytest.raises(Rejected, match=r"^(The answer from .* broke off|No answer came)"):
        worker.python(POST, url=f"{endpoint.url}/broken")
    with pytest.raises(Rejected, match="cannot be sent"):
        worker.python(POST, url=endpoint.url, key="“quoted”")
    with pytest.raises(Rejected, match="must start with http"):
        worker.python(POST, url="model/v1")
    endpoint.shutdown()
    endpoint.server_close()
    with pytest.raises(Rejected, match=r"^No answer came from 127.0.0.1"):
        worker.python(POST, url=endpoint.url)
