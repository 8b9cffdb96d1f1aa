"""Messages between Python and the page. The other end is static/js/worker.js.

Payloads are plain JSON data, in which `bytes` become a Uint8Array, a numpy array becomes the flat
typed array of its dtype, and the same on the way back. A number that is not finite becomes null.
"""

import asyncio
import json
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

import numpy as np
import subpoint_page
from pyodide.ffi import JsException, create_proxy, to_js

from subpoint.core.errors import SubpointError, UnavailableError

Handle = Callable[[str, dict[str, Any]], Awaitable[Any]]

_SLOT = "\0array"


def serve(handle: Handle) -> None:
    """Tell the page that Python is ready, and run each of its requests as a task of its own."""

    async def answer(method: str, parcel: Any) -> Any:
        try:
            return to_js({"parcel": _pack(await handle(method, _unpack(parcel)))})
        except SubpointError as error:
            message = str(error)
        except asyncio.CancelledError:
            message = "Cancelled."
        except MemoryError:
            message = "The browser ran out of memory. Narrow the work and try again."
        except Exception as error:
            traceback.print_exc()
            message = f"This is a bug in Subpoint. {type(error).__name__}: {error}"
        return to_js({"error": message})

    subpoint_page.serve(create_proxy(answer))


def notify(name: str, payload: Any = None) -> None:
    """Call the page's handler of that name without waiting. Messages keep their order."""
    subpoint_page.notify(name, _pack(payload))


async def ask(name: str, payload: Any = None) -> Any:
    """Return the answer of the page's handler, or raise `UnavailableError` if it throws."""
    try:
        return _unpack(await subpoint_page.ask(name, _pack(payload)))
    except JsException as error:
        raise UnavailableError(error.message) from error


def site_url() -> str:
    """Return the address of the page's folder, since relative ones do not work in the worker."""
    return str(subpoint_page.site)


def _pack(value: Any) -> Any:
    """Turn a value into a parcel for the page: JSON text, with its arrays beside it."""
    arrays: list[Any] = []

    def set_aside(item: object) -> object:
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, np.ndarray):
            item = (item.view(np.uint8) if item.dtype == np.bool_ else item).ravel()
        elif not isinstance(item, bytes | bytearray):
            raise TypeError(f"A {type(item).__name__} cannot be sent to the page")
        arrays.append(item)
        return {_SLOT: len(arrays) - 1}

    try:
        text = json.dumps(value, default=set_aside, allow_nan=False)
    except ValueError:
        arrays.clear()
        lenient = json.dumps(value, default=set_aside)
        text = json.dumps(json.loads(lenient, parse_constant=lambda _: None))
    # One array named twice must not be converted once: each copy is moved to the page.
    return to_js({"json": text, "arrays": [to_js(array) for array in arrays]})


def _unpack(parcel: Any) -> Any:
    """Turn a parcel from the page back into a value, with its arrays in their places."""
    arrays = [
        array.to_bytes() if array.constructor.name == "Uint8Array" else np.asarray(array.to_py())
        for array in parcel.arrays
    ]
    if not arrays:
        return json.loads(parcel.json)
    return json.loads(
        parcel.json, object_hook=lambda item: arrays[item[_SLOT]] if _SLOT in item else item
    )
