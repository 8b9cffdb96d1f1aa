"""The same tools on CPython, to check the page against."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from rig import Rig


def call_on_cpython():
    """Return a function that calls tools on one starter scene, from a thread with no event loop."""
    rig = Rig()
    return lambda tool, /, **arguments: asyncio.run(rig.call(tool, **arguments))


def on_cpython(steps):
    """Return the answer to each pair of a tool and its arguments, from one starter scene."""
    call = call_on_cpython()
    # Playwright holds this thread's event loop.
    with ThreadPoolExecutor(1) as pool:
        return [pool.submit(call, tool, **arguments).result() for tool, arguments in steps]
