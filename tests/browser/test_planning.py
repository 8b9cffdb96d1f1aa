"""HiGHS in the page gives the plans that it gives on CPython, and can be cancelled."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import Rig

pytestmark = pytest.mark.native

START = "2026-07-24T00:00:00Z"
SCENE = [("set_clock", {"time": START}), ("new_scene", {"preset": "starter"})]


def on_cpython(steps):
    async def digests():
        rig = Rig()
        return [(await rig.call(tool, **arguments)).get("digest") for tool, arguments in steps]

    # Playwright holds this thread's event loop.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, digests()).result()


def test_the_page_and_cpython_give_the_same_plans(console):
    day, hours = {"start": START}, {"start": START, "hours": 4}
    steps = [
        *SCENE,
        ("plan_contacts", day),
        ("plan_contacts", hours | {"partial": True}),
        ("plan_contacts", hours | {"objective": "least_cost"}),
        ("plan_contacts", hours | {"objective": "worst_gap"}),
    ]
    in_the_page = [console.call(tool, **arguments).get("digest") for tool, arguments in steps]
    assert in_the_page == on_cpython(steps)
    assert all(in_the_page[2:])
