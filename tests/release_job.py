"""One call of each kind of work, for any way in which Subpoint is installed or opened."""

import random

from made_cdm import made_cdm

START = "2026-07-24T00:00:00Z"
STATE = {
    "name": "Newborn",
    "epoch": START,
    "frame": "EME2000",
    "position_km": [6878.137, 0, 0],
    "velocity_km_s": [0, -0.98, 7.549],
    "mass_kg": 100,
    "area_m2": 1,
}


def seeded_targets(count):
    """Return a CSV of targets in four clusters, so that they compete for slews and satellites."""
    dice, centres = random.Random(29), ((48, 10), (5, 105), (-20, -55), (38, -100))
    rows = [
        f"T{number},{lat + dice.uniform(-9, 9):.2f},{lon + dice.uniform(-14, 14):.2f},"
        f"{dice.randint(1, 5)},{dice.choice((5, 10, 20))}"
        for number, (lat, lon) in enumerate(centres * (count // len(centres)))
    ]
    return "\n".join(["name,lat,lon,weight,duration_s", *rows])


def release_digests(call, targets=200):
    """Return each call's digest or verdict. `call(tool, **arguments)` gives a tool's answer."""
    found = {}

    def analyse(tool, case="", **arguments):
        answer = call(tool, **{"start": START, "hours": 2} | arguments)
        found[f"{tool}, {case}" if case else tool] = answer["digest"]
        return answer

    call("set_clock", time=START)
    call("new_scene", preset="bent_pipe")
    analyse("service", gateway="Accra", hours=1, grid_deg=10)
    call("new_scene", preset="starter")
    analyse("revisit", swath_km=500, grid_deg=10)
    analyse("resilience")
    analyse("find_passes", "visible", visible=True, previous=True, hours=12)
    analyse("sun_outages", satellites=["Imager"], separation_deg=5, hours=12)
    tuning = {"frequency_ghz": 0.4378, "up_frequency_ghz": 0.14599, "refraction": True}
    analyse("track_pass", satellites=["Imager 1-01"], **tuning)
    call("set_antenna", gateway="all", band="X", dish_m=5.4)
    call("set_radio", satellites="Imager", band="X", symbol_rate_mbaud=150)
    plan = analyse("plan_contacts", satellites=["Imager"], objective="data_volume")
    call("commit_plan", result=plan["id"])
    call("gateway_outage", gateway="Svalbard", start="00:30", hours=1)
    analyse("check_plan")
    call("add_state_vector", **STATE)
    analyse("launch_timeline", satellites=["Newborn"], hours=6)
    analyse("orbit_lifetime", satellites=["Newborn"])
    analyse("assess_conjunction", text=made_cdm(miss_m=100))

    call("new_scene", preset="starter")
    analyse("plan_imaging", hours=12)
    analyse("sweep", analysis="power_budget", designs=["Imager"], ltans_hours=[6, 10.5])
    call("add_satellite", name="Geo", altitude_km=35_786, inclination_deg=0, mean_anomaly_deg=240)
    dish = {"dish_m": 3.7, "frequency_ghz": 12}
    analyse("sun_outages", "geostationary", satellites=["Geo"], hours=2400, **dish)
    call("reset_scenario")
    call("import_targets", text=seeded_targets(targets))
    call("set_payload", satellites="Imager", slew_deg_s=0.5, min_sun_deg=-90)
    analyse("plan_imaging", "crowded")
    call("set_power", satellites="Imager", max_discharge_percent=12, imaging_w=300)
    call("set_satellite_profile", satellites="Imager", storage_gb=6)
    images = analyse("plan_imaging", "short of power and storage")
    call("commit_plan", result=images["id"])
    analyse("data_delivery", satellites=["Imager"])
    power = analyse("power_budget")

    report = call("create_report", title="Review", results=[images["id"], power["id"]])["id"]
    limit = {"figure": "depth_of_discharge_percent", "at_most": 30}
    row = call("add_requirement", report=report, text="Spared", result=power["id"], **limit)
    found["add_requirement"] = row["message"]
    html = call("export_report", report=report)["text"]
    found["verify_report"] = call("verify_report", text=html)["status"]
    return found
