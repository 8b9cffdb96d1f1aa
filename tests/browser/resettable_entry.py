"""The page's entry script, with a call that gives the started worker a new visit's state."""

import asyncio

from subpoint.browser import bridge, solver
from subpoint.browser.host import BrowserHost, MainThread
from subpoint.browser.start import start
from subpoint.browser.transport import FetchTransport

_serve = bridge.serve


async def reset(console, keeps_library):
    from subpoint.views.recovery import _RecoveryState

    # The main thread's copy for a restart would otherwise bring back an earlier test's transcript.
    console.page.screen.send("keep", dict.fromkeys(console.page.state(_RecoveryState).sent))
    console.page.screen = type("Unplugged", (), {"send": lambda *_: None})()
    console.chat.cancel()
    while tasks := [*console.page._background]:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    if console.page._painting:
        await console.page._painting
    while solver._idle:
        solver._idle.pop().terminate()
    store = console.workbench.library.store
    if not keeps_library:
        await store.commit(dict.fromkeys(await store.keys("")), {})
    vars(console).clear()
    console.__init__(BrowserHost(), store, FetchTransport(), MainThread())
    await console.start()


def serve(handle):
    async def handle_or_reset(method, payload):
        if method == "call" and payload["name"] == "(reset)":
            return await reset(handle.__self__, **payload["arguments"])
        return await handle(method, payload)

    _serve(handle_or_reset)


bridge.serve = serve
await start()  # noqa: F704
