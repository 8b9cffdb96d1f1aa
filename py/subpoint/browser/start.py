"""Puts the console together in the worker."""

import asyncio
import gc
import os

import js
from pyodide.ffi import create_once_callable

from subpoint.core.progress import Progress


async def _after_a_timer() -> None:
    """Yield to the browser through a timer, so that the page's messages get their turn.

    Pyodide resumes a bare yield through its own port, which can shut out the page's for 1 s.
    """
    fired = asyncio.Event()
    js.setTimeout(create_once_callable(fired.set), 0)
    await fired.wait()


async def start() -> None:
    """Import the console, open its store, and begin to answer the page."""
    Progress.yield_control = _after_a_timer
    # The page has no plugins, and pydantic's search for them reads every package's metadata.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    # What the imports create lives as long as the page, so no collection need ever visit it.
    gc.disable()
    from subpoint.browser.bridge import serve
    from subpoint.browser.host import BrowserHost, MainThread
    from subpoint.browser.store import open_store
    from subpoint.browser.transport import FetchTransport
    from subpoint.views.console import Console

    consoles: list[Console] = []

    def another_tab_wrote() -> None:
        for console in consoles:
            console.another_tab_wrote()

    store = await open_store(another_tab_wrote)
    consoles.append(Console(BrowserHost(), store, FetchTransport(), MainThread()))
    gc.freeze()
    gc.enable()
    await consoles[0].start()
    serve(consoles[0].handle)
