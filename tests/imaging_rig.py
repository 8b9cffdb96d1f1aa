"""A scene with one imager, which has the space station's orbit, and targets beneath it."""

import csv
import io
from datetime import datetime

from rig import ISS, Rig
from subpoint.core.progress import Progress, finish
from subpoint.formats.elements.reading import read_elements
from subpoint.motion.fleet import motion_of
from subpoint.motion.frames import ecef_to_geodetic, teme_to_ecef

START = "2026-07-24T12:00:00Z"
START_S = datetime.fromisoformat(START).timestamp()
AGILITY = {
    "sensor": "visible",
    "max_off_nadir_deg": 35,
    "slew_deg_s": 1.6,
    "slew_deg_s2": 0.4,
    "settle_s": 3,
}
_MOTION = motion_of(finish(read_elements(ISS, Progress())).elements)


def beneath(after_s):
    """Return the latitude and longitude under the imager, this long after the start."""
    time_s = START_S + after_s
    lat_deg, lon_deg, _ = ecef_to_geodetic(
        teme_to_ecef(_MOTION.positions_teme_km([time_s])[0, 0], time_s)
    )
    return {"lat_deg": round(float(lat_deg), 4), "lon_deg": round(float(lon_deg), 4)}


def targets_along_the_track(chance, count, within_s):
    targets = {}
    for number in range(count):
        place = beneath(chance.uniform(90, within_s))
        targets[f"T{number}"] = {
            key: round(deg + chance.uniform(-1, 1), 4) for key, deg in place.items()
        }
        targets[f"T{number}"] |= {
            "weight": chance.randint(1, 5),
            "duration_s": chance.choice([10, 20, 30]),
        }
    return targets


async def imager(**power):
    rig = Rig()
    await rig.call("new_scene")
    await rig.call("import_elements", text=ISS, constellation="Imagers")
    await rig.call("set_payload", satellites="Imagers", min_sun_deg=-90, **AGILITY)
    if power:
        await rig.call("set_power", satellites="Imagers", **power)
    return rig


async def with_targets(rig, targets):
    text = io.StringIO()
    fields = dict.fromkeys(key for target in targets.values() for key in target)
    writer = csv.DictWriter(text, ["name", *fields])
    writer.writeheader()
    writer.writerows({"name": name, **target} for name, target in targets.items())
    return await rig.call("import_targets", text=text.getvalue())


async def rows(rig, result, table):
    exported = await rig.call("export_table", result=result["id"], table=table, format="csv")
    return list(csv.DictReader(io.StringIO(exported["text"].lstrip("\ufeff"))))
