"""Puts the console together in the worker."""

from subpoint.browser.bridge import serve
from subpoint.browser.host import BrowserHost, MainThread
from subpoint.browser.store import open_store
from subpoint.browser.transport import FetchTransport
from subpoint.views.console import Console


async def start() -> None:
    consoles: list[Console] = []

    def another_tab_wrote() -> None:
        for console in consoles:
            console.page.library_changed()

    store = await open_store(another_tab_wrote)
    consoles.append(Console(BrowserHost(), store, FetchTransport(), MainThread()))
    await consoles[0].start()
    serve(consoles[0].handle)
