"""Serves the built site to this machine alone. The page needs nothing else from a server."""

import argparse
import contextlib
import shutil
import sys
import threading
import webbrowser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from subpoint.core.errors import InputError

SITE = Path(__file__).parent / "site"
"""The folder in which the wheel holds the built page."""

DEFAULT_PORT = 8642
"""The port is fixed, because a browser keeps the library under the page's address and port."""

# The system's own table is often wrong about scripts and WebAssembly.
_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".png": "image/png",
    ".py": "text/plain; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
    ".webmanifest": "application/manifest+json",
}


class SiteServer(ThreadingHTTPServer):
    """An HTTP server for the built page, on this machine's loopback address.

    Port 0 takes any free port. `prefix` is the path that the site appears under.
    """

    request_queue_size = 64
    # On Windows this option would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, site: Path, port: int, prefix: str = "/") -> None:
        super().__init__(("127.0.0.1", port), _SiteHandler)
        self.site = site.resolve()
        self.prefix = prefix
        self.url = f"http://127.0.0.1:{self.server_port}{prefix}"

    def find(self, target: str) -> Path | None:
        """Return the file that a request names, or None if there is no such file in the site."""
        path = unquote(target.partition("?")[0])
        if not path.startswith(self.prefix):
            return None
        try:
            file = (self.site / (path.removeprefix(self.prefix) or "index.html")).resolve()
            return file if file.is_relative_to(self.site) and file.is_file() else None
        except (OSError, ValueError):
            return None

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _SiteHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SiteServer

    def do_GET(self) -> None:
        if file := self._send_headers():
            with file.open("rb") as content:
                shutil.copyfileobj(content, self.wfile)

    def do_HEAD(self) -> None:
        self._send_headers()

    def _send_headers(self) -> Path | None:
        """Send the response's headers, and return the file if its content should follow."""
        file = self.server.find(self.path)
        if file is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        status = file.stat()
        tag = f'"{status.st_mtime_ns}-{status.st_size}"'
        unchanged = self.headers["If-None-Match"] == tag
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("Content-Type", _MEDIA_TYPES.get(file.suffix, "application/octet-stream"))
        self.send_header("Content-Length", str(status.st_size))
        self.send_header("Cache-Control", _caching(file.relative_to(self.server.site)))
        self.send_header("ETag", tag)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        return None if unchanged else file

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _caching(path: Path) -> str:
    """Let browsers keep the runtimes, whose folders are named after their contents.

    Chromium throws its compiled WebAssembly away whenever it has to ask for a file again.
    """
    return "max-age=31536000, immutable" if path.parts[0] == "runtime" else "no-cache"


def add_serve_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=int,
        default=DEFAULT_PORT,
        help="default: %(default)s; the browser keeps a separate library for each port",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def serve(site: Path, port: int, *, open_browser: bool) -> None:
    """Serve the built page until interrupted."""
    try:
        server = SiteServer(site, port)
    except OverflowError:
        raise InputError(f"{port} is not a port: give a number from 1 to 65535.") from None
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}. If Subpoint is running already, open "
            f"http://127.0.0.1:{port}/. Otherwise free the port, or choose another with --port "
            "(the browser keeps a separate library for each port)."
        ) from None
    with server, contextlib.suppress(KeyboardInterrupt):
        print(f"Subpoint is at {server.url} (Ctrl+C stops it)", flush=True)
        if open_browser:
            # Some browsers keep their caller waiting until they quit.
            threading.Thread(target=_open, args=[server.url], daemon=True).start()
        server.serve_forever()


def _open(url: str) -> None:
    if not webbrowser.open(url):
        print(f"No browser was found. Install Chrome or Firefox, and open {url}", flush=True)
