"""Desks with a committed plan, which the tests of bookings share."""

import csv
import io

from plan_desk import START, Desk
from plan_rules import seconds

HOUR_S, DAY_S, START_S = 3600, 86_400, seconds(START)


async def commit(desk, note=None, **arguments):
    plan = await desk.call("plan_contacts", **arguments)
    return await desk.call("commit_plan", result=plan["id"], note=note)


async def committed(hours=48, provider="KSAT", **rules):
    desk = await Desk.with_fleet(satellites=4)
    for gateway in desk.scene.gateways:
        await desk.call("edit_gateway", gateway=gateway.id, provider=provider)
    await desk.call("set_provider_terms", provider=provider, price_per_min=10, price_to_cancel=30)
    await commit(desk, hours=hours, **rules)
    return desk


async def tab(desk, author="", store=None):
    other = Desk(store or desk.store, desk.host)
    await other.workbench.configure({"author": author})
    return other


def rows_of(answer):
    return list(csv.DictReader(io.StringIO(answer["text"])))


def coming(desk, after_s=0):
    return [c for c in desk.scene.plan.booked if c.start_s > desk.host.now_s + after_s]
