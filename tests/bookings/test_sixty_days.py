"""Two operators take turns for sixty mornings, and providers' books are held to the record."""

import random
from collections import Counter

import pytest

from analysis.planning.test_replanning import drift
from plan_desk import START, Desk
from plan_rules import seconds
from subpoint.core.errors import DivergedError
from subpoint.library.store import MemoryStore

pytestmark = pytest.mark.native

DAY_S, START_S = 86_400, seconds(START)
SITES = """name,provider,lat,lon,antennas
North,Polar Co,78.2,15.4,1
Alaska 1,AWS,64.8,-147.7,1
Punta 1,AWS,-53.0,-70.9,1
"""


async def first_morning():
    desk = await Desk.with_fleet(satellites=4, planes=2, sites={})
    await desk.call("import_gateways", text=SITES)
    await desk.call("set_satellite_profile", satellites="Fleet", daily_need_min=35)
    for provider, price, fee in (("AWS", 10, 7), ("Polar Co", 10.5, 5)):
        terms = {"price_per_min": price, "round_up": True, "price_to_cancel": fee}
        await desk.call("set_provider_terms", provider=provider, **terms)
    arn = "arn:aws:groundstation:us-east-2:111122223333:{}/00000000-0000-0000-0000-{:012}"
    await desk.call(
        "set_provider_names", provider="AWS", mission_profile=arn.format("mission-profile", 1)
    )
    for number in desk.scene.system.fleet.ids.tolist():
        name = arn.format("satellite", number)
        await desk.call("set_provider_names", provider="AWS", satellite=number, name=name)
    plan = await desk.call("plan_contacts", hours=168, objective="least_cost")
    await desk.call("commit_plan", result=plan["id"])
    return desk


async def hand_over(desk, name, provider):
    file = await desk.call(
        "export_bookings", provider=name, format=provider.format, changes_only=True
    )
    provider.receive(file["text"], desk.host.now_s)
    if provider.format == "aws":
        again = await desk.call("export_bookings", provider=name, format="aws", changes_only=True)
        assert again["text"] == file["text"]
        await desk.call("import_windows", text=provider.list_contacts(desk.host.now_s))
    # AWS cancels nothing in the last 15 minutes.
    open_s, gateways = desk.host.now_s + 900, {g.id: g for g in desk.scene.gateways}
    assert sorted((r.name, r.site, r.start_s, r.end_s) for r in provider.booked(open_s)) == sorted(
        (c.contact_id, gateways[c.gateway].name, c.start_s, c.end_s)
        for c in desk.scene.plan.booked
        if c.start_s >= open_s and gateways[c.gateway].provider == name
    )


async def news(desk, dice, providers, seen):
    drift(desk, dice.randint(-35, 35))
    if dice.random() < 0.3:
        site = dice.choice(desk.scene.gateways)
        down = {"start": f"+{dice.randint(1, 40)}h", "hours": dice.randint(2, 12)}
        outage = (await desk.call("gateway_outage", gateway=site.id, baseline=True, **down))[
            "mutation"
        ]
        assert seconds(outage["start"]) > desk.host.now_s
        providers[site.provider].outages.append(
            (site.name, seconds(outage["start"]), seconds(outage["end"]))
        )
        seen["outages"] += 1
    if dice.random() < 0.15:
        number = int(dice.choice(desk.scene.system.fleet.ids))
        await desk.call("satellite_outage", satellites=[number], start="+60h", hours=10)
    elif dice.random() < 0.3:
        await desk.call("reset_scenario")
    held = [(p, r) for p in providers.values() for r in p.booked(desk.host.now_s - DAY_S / 2)]
    flown = [(p, r) for p, r in held if r.end_s < desk.host.now_s]
    known = {contact.contact_id for contact in desk.scene.plan.contacts}
    for _, reservation in dice.sample(flown, min(len(flown), dice.choice([0, 0, 1, 3]))):
        if reservation.name in known:
            reservation.state = "failed"
            await desk.call(
                "mark_contact", contact=reservation.name, status="failed", reason="No lock"
            )
            seen["failures"] += 1


async def commit_a_week(desk):
    # Whole days from the first, so that the last day has its whole need.
    hours = (
        START_S + 7 * DAY_S + (desk.host.now_s - START_S) // DAY_S * DAY_S - desk.host.now_s
    ) / 3600
    plan = await desk.call("plan_contacts", hours=hours)
    assert seconds(plan["provenance"]["resolved"]["as_of"]) == desk.host.now_s
    return await desk.call("commit_plan", result=plan["id"], note="Routine.")


async def test_after_each_hand_over_the_books_agree_and_each_month_the_bills():
    from bookings.providers import Aws, TableProvider

    dice, seen, desk = random.Random(25), Counter(), await first_morning()
    providers = {"AWS": Aws(10, 7), "Polar Co": TableProvider(10.5, 5)}
    libraries = {"Days": desk.store, "Nights": MemoryStore()}
    for name, provider in providers.items():
        await hand_over(desk, name, provider)
    for day in range(1, 61):
        file = (await desk.call("export_scenario"))["text"]
        desk.host.now_s = START_S + day * DAY_S + dice.randint(5 * 3600, 9 * 3600)
        author = dice.choice([*libraries])
        desk = Desk(libraries[author], desk.host)
        await desk.workbench.configure({"author": author})
        await desk.call("import_scenario", text=file)
        # A loaded scenario has yesterday's clock.
        await desk.call(dice.choice(["resume_operations", "load_scenario"]), name="Operations")
        stale = Desk(libraries[author], desk.host) if dice.random() < 0.15 else None
        if stale:
            await stale.call("resume_operations")
        await news(desk, dice, providers, seen)
        seen.update(
            {k: v for k, v in (await commit_a_week(desk)).items() if k in ("shifted", "cancelled")}
        )
        if stale:
            with pytest.raises(DivergedError, match=f"by {author}: Commit"):
                await commit_a_week(stale)
            seen["stops"] += 1
        if dice.random() < 0.15:
            await commit_a_week(desk)
        for name, provider in providers.items():
            if dice.random() < 0.1:
                lost = await desk.call(
                    "export_bookings", provider=name, format=provider.format, changes_only=True
                )
                if lost["hand_over"]:
                    await desk.call("mark_hand_over", hand_over=lost["hand_over"])
                    seen["files lost"] += 1
            if dice.random() < 0.75 or day == 60:
                await hand_over(desk, name, provider)
            else:
                seen["hand-overs skipped"] += 1
    assert min(seen.values()) > 3 and len(seen) == 7, seen

    for month in ("2026-07", "2026-08", "2026-09"):
        for name, provider in providers.items():
            statement = await desk.call("export_statement", month=month, provider=name)
            assert statement["total"] == provider.bill(month) > 0, (month, name)
    assert sum(reservation.fee for reservation in providers["AWS"].reservations) > 0
    first_two = await desk.call("compare_commits", first=0, second=1)
    assert first_two["new"] > 4 * 7 * 3
    assert len(desk.scene.plan.contacts) < 15 * 4 * 6
