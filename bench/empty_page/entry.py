import numpy as np
from pydantic import BaseModel

from subpoint.browser.bridge import serve


async def handle(method, payload):
    return [np.__name__, BaseModel.__name__]


serve(handle)
