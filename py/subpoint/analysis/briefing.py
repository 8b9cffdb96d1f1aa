"""One subject at the clock, in plain data: for its panel, and for the assistant's snapshot."""

from typing import Any

import numpy as np

from subpoint.analysis.live import Instant
from subpoint.analysis.outlook import Outlook
from subpoint.core.intervals import Interval
from subpoint.core.times import iso
from subpoint.motion.frames import ecef_to_geodetic, teme_to_ecef
from subpoint.scene.lookup import find_constellation
from subpoint.scene.view import Subject


def briefing(now: Instant, subject: Subject, outlook: Outlook | None = None) -> dict[str, Any]:
    """Return what a model is told about a pinned or selected subject, now and ahead."""
    describe = {"satellite": _satellite, "gateway": _gateway, "constellation": _constellation}
    facts = {"kind": subject.kind, "name": subject.name_in(now.study.scene)}
    facts |= describe[subject.kind](now, subject.id)
    return facts | (_predictions(outlook, subject) if outlook else {})


def _satellite(now: Instant, satellite_id: str) -> dict[str, Any]:
    """Return the facts that a model is told about a satellite at this instant."""
    study = now.study
    index = study.fleet.index_of[int(satellite_id)]
    orbit, labels = study.motion.mean_orbits([index]), study.gateway_labels
    facts = {
        "satellite_id": int(satellite_id),
        "constellation": study.scene.constellation_holding(int(satellite_id)).name,
        "period_min": round(float(orbit.period_s[0]) / 60, 1),
        "inclination_deg": round(float(orbit.inclination_deg[0]), 2),
        "down": bool(now.satellite_is_down[index]),
    }
    if not np.isnan(age_days := study.fleet.ages_days(now.time_s, np.array([index]))[0]):
        facts["element_age_days"] = round(float(age_days), 1)
    if np.isnan(now.position_teme_km[index, 0]):
        return facts | {"unusable": "It has no valid position at the clock."}
    place = ecef_to_geodetic(teme_to_ecef(now.position_teme_km[index], now.time_s))
    return facts | {
        "lat_deg": round(float(place[0]), 2),
        "lon_deg": round(float(place[1]), 2),
        "altitude_km": round(float(place[2]), 1),
        "in_view_of": [labels[site] for site in now.in_view[0][now.in_view[1] == index]],
        "linked_to": [labels[site] for site, satellite in now.links if satellite == index],
    }


def _gateway(now: Instant, gateway_id: str) -> dict[str, Any]:
    """Return the facts that a model is told about a gateway at this instant."""
    study = now.study
    index = next(at for at, gateway in enumerate(study.gateways) if gateway.id == gateway_id)
    shown = {"id", "lat_deg", "lon_deg", "height_m", "mask_deg", "antennas"}
    linked = [study.fleet.names[satellite] for site, satellite in now.links if site == index]
    return study.gateways[index].model_dump(include=shown) | {
        "down": bool(now.gateway_is_down[index]),
        "in_view": int((now.in_view[0] == index).sum()),
        "linked_to": linked,
    }


def _constellation(now: Instant, name: str) -> dict[str, Any]:
    """Return the facts that a model is told about a constellation at this instant."""
    constellation = find_constellation(now.study.scene, name)
    in_view = np.isin(constellation.elements.ids, now.study.fleet.ids[now.in_view[1]])
    design = {"design": constellation.design.describe()} if constellation.design else {}
    return {"satellites": len(constellation.elements), "in_view": int(in_view.sum())} | design


def _predictions(outlook: Outlook, subject: Subject) -> dict[str, Any]:
    """Return a subject's next contacts and gaps, and a satellite's eclipses, for a model."""

    def spans(intervals: list[Interval]) -> list[dict[str, Any]]:
        return [
            {"start": iso(start_s), "end": iso(end_s), "minutes": round((end_s - start_s) / 60, 1)}
            for start_s, end_s in intervals
        ]

    contacts = [
        {
            "with": contact.other,
            "start": iso(contact.start_s),
            "end": contact.end_s and iso(contact.end_s),
        }
        for contact in outlook.contacts
    ]
    eclipses = {"eclipses": spans(outlook.eclipses)} if subject.kind == "satellite" else {}
    return {"next_contacts": contacts, "gaps": spans(outlook.gaps)} | eclipses
