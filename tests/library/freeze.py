"""Records what a release computes and stores, for later releases to be held to.

Run it once, on the release's own commit: `python tests/library/freeze.py tests/library/frozen/X.Y`
with `tests` on the path. What it wrote never changes afterwards.
"""

import asyncio
import gzip
import json
import math
import random
import sys
from pathlib import Path

from sgp4.api import WGS72, Satrec
from sgp4.exporter import export_tle

from made_cdm import made_cdm
from release_job import seeded_targets
from rig import Rig

_EPOCH_DAYS = 27_964  # 2026-07-24, from 1949-12-31
# Count, revolutions a day, eccentricity, inclination and drag term. The last one decays.
_ORBITS = (
    (30, 15.1, 0.001, 97.5, 2e-4),
    (12, 14.2, 0.02, 53.0, 5e-5),
    (2, 2.006, 0.7, 63.4, 0),
    (2, 1.0027, 0.0003, 3.0, 0),
    (1, 16.35, 0.0005, 51.6, 0.01),
)
_SITES = """name,lat,lon,height_m,antennas
Svalbard,78.23,15.41,500,2
Troll,-72.01,2.53,1270,1
Fairbanks,64.86,-147.85,200,2
Awarua,-46.53,168.38,10,1
Singapore,1.31,103.70,30,1
"""
_CANDIDATES = "name,lat,lon\nInuvik,68.3,-133.5\nKiruna,67.9,21.0\nPunta Arenas,-52.9,-70.9\n"
_NOTES = {"CORE.md": "# Rules\n\n- Our mask is 10°.\n", "Svalbard.md": "- Two dishes.\n"}
_DEMAND = "name,lat,lon,demand_mbps\nTromso,69.6,18.9,900\nJakarta,-6.2,106.8,400\n"
_FEW = [str(number) for number in range(90_001, 90_009)]

_FROM_THE_START = {
    "plan_contacts": ("plan_contacts", {"hours": 12}),
    "plan_contacts, least cost": ("plan_contacts", {"objective": "least_cost", "hours": 6}),
    "plan_contacts, worst gap": (
        "plan_contacts",
        {"objective": "worst_gap", "hours": 6, "satellites": _FEW},
    ),
    "plan_contacts, data": ("plan_contacts", {"objective": "data_volume", "hours": 4}),
    "plan_contacts, parts": ("plan_contacts", {"partial": True, "hours": 4}),
    "resilience": ("resilience", {"objective": "contact_time", "hours": 6}),
    "site_gateways": (
        "site_gateways",
        {"objective": "contact_time", "text": _CANDIDATES, "count": 2, "hours": 6},
    ),
    "site_gateways, service": ("site_gateways", {"text": _CANDIDATES, "hours": 1, "grid_deg": 15}),
    "resilience, service": ("resilience", {"hours": 1, "grid_deg": 15}),
    "orbit_lifetime": ("orbit_lifetime", {"satellites": _FEW, "mass_kg": 12, "area_m2": 0.1}),
}
_WITH_WHAT_IFS = {
    "find_passes": ("find_passes", {}),
    "find_passes, visible": ("find_passes", {"visible": True, "previous": True}),
    "sun_outages": ("sun_outages", {"satellites": _FEW, "separation_deg": 5, "hours": 48}),
    "check_plan": ("check_plan", {}),
    "plan_contacts, again": ("plan_contacts", {"hours": 14}),
    "outage_impact": ("outage_impact", {"gateway": "Fairbanks"}),
    "data_delivery": ("data_delivery", {"hours": 12}),
    "gaps_and_use": ("gaps_and_use", {"hours": 12}),
    "coverage": ("coverage", {"grid_deg": 10, "hours": 3, "step_s": 120}),
    "revisit": ("revisit", {"grid_deg": 12, "hours": 6, "swath_km": 1500, "satellites": _FEW}),
    "latency": (
        "latency",
        {"places": ["Svalbard", "Singapore"], "satellites": ["Relay"], "hours": 1, "step_s": 10},
    ),
    "link_budget": (
        "link_budget",
        {"satellites": ["90001"], "step_s": 1, "rain_rate_mm_h": 20, "rain_height_km": 2},
    ),
    "data_budget": ("data_budget", {"hours": 48}),
    "track_pass": ("track_pass", {"satellites": ["90002"], "step_s": 1}),
    "track_pass, tuned": (
        "track_pass",
        {"satellites": ["90002"], "up_frequency_ghz": 2.05, "refraction": True},
    ),
    "find_eclipses": ("find_eclipses", {"hours": 12}),
    "close_approaches": ("close_approaches", {"threshold_km": 350, "hours": 12}),
    "sweep": (
        "sweep",
        {"analysis": "find_passes", "planes": [3, 6], "altitudes_km": [600, 900], "hours": 2},
    ),
    "service": ("service", {"grid_deg": 10, "hours": 3, "step_s": 120}),
    "service, traffic": ("service", {"demand": _DEMAND, "hours": 3, "traffic_steps": 6}),
    "launch_timeline": ("launch_timeline", {"satellites": ["Cubesat"], "hours": 12}),
    "compare_orbits": ("compare_orbits", {"satellites": ["90005"], "hours": 8}),
    "assess_conjunction": (
        "assess_conjunction",
        {"text": made_cdm(80), "burn_time": "+1h", "burn_along_track_m_s": 0.01, "hours": 6},
    ),
    "compare_scenarios": ("compare_scenarios", {"arguments": {"hours": 6}}),
}
_WITH_TARGETS = {
    "plan_imaging": ("plan_imaging", {"hours": 12, "satellites": _FEW}),
    "power_budget": ("power_budget", {"hours": 12, "satellites": _FEW}),
    "data_delivery, images": ("data_delivery", {"hours": 12, "satellites": _FEW}),
    "outage_impact, images": (
        "outage_impact",
        {"gateway": "Svalbard", "hours": 12, "satellites": _FEW},
    ),
    "find_passes, kept clear": ("find_passes", {"gateways": ["Singapore"], "hours": 12}),
    "track_pass, transmitter": ("track_pass", {"satellites": ["90020"], "transmitter": "Beacon"}),
    "revisit, payloads": ("revisit", {"places": ["targets"], "hours": 12, "satellites": _FEW}),
}
# The first of these is met, and the second is not.
_REQUIREMENTS = {
    "orbit_lifetime": {"figure": "lifetime_days", "at_most": "25 years"},
    "plan_imaging": {"figure": "weight_percent", "at_least": 100},
}


def _seeded_elements():
    dice, lines = random.Random(13), []
    for count, revolutions, eccentricity, inclination_deg, drag in _ORBITS:
        for _ in range(count):
            perigee, anomaly, node = (dice.uniform(0, math.tau) for _ in range(3))
            rate = revolutions * dice.uniform(0.998, 1.002) * math.tau / 1440
            orbit, number = Satrec(), 90_001 + len(lines) // 3
            shape = (eccentricity, perigee, math.radians(inclination_deg), anomaly, rate, node)
            orbit.sgp4init(WGS72, "i", number, _EPOCH_DAYS, drag, 0, 0, *shape)
            lines += [f"SEED {number - 90_000}", *export_tle(orbit)]
    return "\n".join(lines)


async def _build_baseline(call):
    await call("new_scene")
    await call("set_clock", time="2026-07-24T12:00:00Z")
    await call("import_elements", text=_seeded_elements(), constellation="Seeded")
    await call("import_gateways", text=_SITES)
    await call("edit_gateway", gateway="Troll", horizon=[[0, 5], [90, 25], [180, 12], [270, 5]])
    walker = {"satellites": 48, "planes": 6, "altitude_km": 1200, "inclination_deg": 86}
    await call("add_walker", name="Relay", pattern="star", phasing=2, baseline=True, **walker)
    await call("set_gateway_terms", gateway="all", price_per_min=4, bands=["X 300", "S 2"])
    await call("set_gateway_terms", gateway="Troll", price_per_min=9, setup_s=90)
    usual = {"radios": ["X 100"], "daily_need_min": 20, "generation_mbps": 1, "storage_gb": 32}
    await call("set_satellite_profile", satellites=["Seeded", "Relay"], **usual)
    await call("set_satellite_profile", satellites=_FEW, priority=2, radios=["X 200 12"])
    await call("lock_contact", satellite="90003", gateway="Svalbard", start="2026-07-24T13:00Z")
    busy = "gateway,start,end,kind\nAwarua,2026-07-24T14:00Z,2026-07-24T15:00Z,busy\n"
    await call("import_windows", text=busy)
    await call("edit_gateway", gateway="Troll", provider="KSAT")
    await call("set_provider_terms", provider="KSAT", round_up=True, minimum_min=3, notice_s=3600)
    radio = {"band": "X", "frequency_ghz": 8.2, "eirp_dbw": 14, "symbol_rate_mbaud": 100}
    await call("set_radio", satellites=_FEW[:2], **radio)
    await call("set_antenna", gateway="all", band="X", dish_m=5.4)
    await call("set_antenna", gateway="Svalbard", band="X", dish_m=7.3)
    await call("set_gateway_climate", gateway="Singapore", rain_rate_mm_h=110, rain_height_km=5)
    service = {"serves_users": True, "crosslinks": True, "capacity_mbps": 600}
    await call("set_service", constellation="Relay", **service)
    await call("set_service", constellation="Seeded", crosslinks=False)
    await _add_own_orbits(call)
    await call("set_satellite_profile", satellites="Cubesat", **usual)


async def _add_own_orbits(call):
    state = {"position_km": [6900, 0, 0], "velocity_km_s": [0, -1.5, 7.53], "frame": "ITRF"}
    await call("add_state_vector", name="Cubesat", epoch="+30m", mass_kg=4, area_m2=0.03, **state)
    ephemeris = await call("export_ephemeris", satellites=["90009"], hours=20, step_s=120)
    await call("import_ephemeris", text=ephemeris["text"], replaces="90009")


async def _add_what_ifs(call):
    await call("gateway_outage", gateway="Svalbard", start="+2h", hours=6)
    await call("antenna_outage", gateway="Fairbanks", antenna=2, start="+1h", hours=3)
    await call("satellite_outage", satellites=["90004"], start="+30m", hours=5)
    await call("raise_mask", gateway="Singapore", mask_deg=20)
    await call("reduce_capacity", gateway="Awarua", rate_percent=50, start="+3h", hours=4)
    await call("rain_fade", gateway="Svalbard", fade_db=6, start="+9h", hours=3)
    await call("add_burn", satellite="90005", time="+2h", along_track_m_s=2)
    await call("slip_launch", satellites=["Cubesat"], slip_s=1200)


async def _add_imaging(call):
    await call("import_targets", text=seeded_targets(120))
    slews = {"max_off_nadir_deg": 35, "slew_deg_s": 1.5, "slew_deg_s2": 0.3, "settle_s": 8}
    await call("set_payload", satellites=_FEW, swath_km=20, data_rate_mbps=1500, **slews)
    loads = {"idle_w": 9, "imaging_w": 20, "slew_w": 6, "transmit_w": 15}
    battery = {"battery_wh": 40, "max_discharge_percent": 25}
    await call("set_power", satellites=_FEW[:4], solar_w=24, **battery, **loads)
    panels = {"panels": ["zenith 0.3", "port 0.12"], "cell_efficiency_percent": 28}
    await call("set_power", satellites=_FEW[4:], **panels, **battery, **loads)


async def freeze(folder):
    rig, calls = Rig(), {}
    call = rig.call

    async def record(cases):
        for label, (tool, arguments) in cases.items():
            answer = await call(tool, **arguments)
            result = await rig.workbench.results.get(answer["id"])
            calls[label] = {
                "tool": tool,
                "arguments": arguments,
                "scenario": rig.workbench.scenario,
                "id": result.id,
                "digest": result.digest,
                "answer": sorted(answer),
                "summary": result.summary,
                "tables": {
                    table.name: {"count": table.count, "columns": [c.name for c in table.columns]}
                    for table in result.tables
                },
            }

    await rig.workbench.configure({"notes": True})
    await call("import_notes", files=_NOTES)
    await _build_baseline(call)
    await call("save_scenario", name="Unplanned")
    await record(_FROM_THE_START)
    # A commit saves a version of the scene's scenario, and "Unplanned" must stay as it is.
    await call("save_scenario", name="Committed")
    await call("commit_plan", result=calls["plan_contacts"]["id"])
    await call(
        "mark_contact", contact=rig.workbench.scene.plan.contacts[9].contact_id, status="refused"
    )
    await _add_what_ifs(call)
    await call("save_scenario", name="Committed")
    await record(_WITH_WHAT_IFS)
    await call("load_scenario", name="Unplanned")
    await _add_imaging(call)
    await call("edit_gateway", gateway="Singapore", min_sun_angle_deg=4, min_arc_angle_deg=6)
    beacon = {"norad_cat_id": 90_020, "description": "Beacon", "downlink_low": 437_500_000}
    await call("import_hardware", text=json.dumps([beacon]))
    await call("save_scenario", name="Imaging")
    await record(_WITH_TARGETS)
    await call("save_scenario", name="Tasked")
    await call("commit_plan", result=calls["plan_imaging"]["id"])
    await call("add_target", name="Flood", lat_deg=47, lon_deg=9, duration_s=20, urgent=True)
    await call("save_scenario", name="Tasked")
    await record({"plan_imaging, again": _WITH_TARGETS["plan_imaging"]})
    passes = calls["find_passes"]["id"]
    chart = await call("draw_chart", result=passes, kind="histogram", x="duration_s")
    steps = [{"tool": "find_passes", "arguments": {"hours": "$hours"}}]
    hours = {"name": "hours", "kind": "number", "default": 24}
    await call("save_workflow", name="Passes", steps=steps, parameters=[hours])
    shown = [*(each["id"] for each in calls.values()), chart["id"]]
    report = await call(
        "create_report", title="Every analysis", results=shown, text="All *of them*."
    )
    for label, limit in _REQUIREMENTS.items():
        result = calls[label]["id"]
        await call("add_requirement", report=report["id"], text=label, result=result, **limit)

    folder.mkdir(parents=True)
    (folder / "calls.json").write_text(json.dumps(calls, indent=1, ensure_ascii=False) + "\n")
    files = {
        "report.html.gz": await call("export_report", report=report["id"]),
        "backup.json.gz": await call("backup_library"),
    }
    for name, answer in files.items():
        (folder / name).write_bytes(gzip.compress(answer["text"].encode(), mtime=0))


if __name__ == "__main__":
    asyncio.run(freeze(Path(sys.argv[1]) / "analyses"))
