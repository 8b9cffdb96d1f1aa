"""Runs what a test sends, as the body of a coroutine."""

import textwrap

from subpoint.browser.bridge import serve

namespace = {}


async def handle(method, payload):
    if method == "echo":
        return payload
    exec(f"async def body(payload):\n{textwrap.indent(payload['code'], ' ')}", namespace)
    return await namespace["body"](payload)


serve(handle)
