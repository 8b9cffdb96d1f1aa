"""Serves a built site and starts Chromium, for the browser tests and the benchmarks."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from builder.toolchain import chromium
from subpoint.serve import SiteServer


@contextmanager
def hosted(site: Path) -> Iterator[SiteServer]:
    """Serve a site under a sub-path, as most static hosts do."""
    with SiteServer(site, 0, "/some/where/") as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def launch_options() -> dict[str, Any]:
    """Return the options for Playwright's `launch` and `launch_persistent_context`."""
    return {"executable_path": chromium(), "args": ["--disable-quic"]}
