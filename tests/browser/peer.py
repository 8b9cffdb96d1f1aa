"""The same tools on CPython, to check the page against."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from rig import Rig


def on_cpython(steps):
    """Return the answer to each pair of a tool and its arguments, from one starter scene."""

    async def answers():
        rig = Rig()
        return [await rig.call(tool, **arguments) for tool, arguments in steps]

    # Playwright holds this thread's event loop.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, answers()).result()
