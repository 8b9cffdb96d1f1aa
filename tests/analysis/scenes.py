"""Small scenes, and running an analysis on one."""

from datetime import UTC, datetime

from subpoint.core.progress import finish
from subpoint.scene import edits
from subpoint.scene.constellation import Constellation
from subpoint.scene.design import Walker
from subpoint.scene.gateway import Gateway
from subpoint.scene.scene import Scene

START = datetime(2026, 7, 24, tzinfo=UTC)
TEMPERATE = {
    "rain_rate_mm_h": 34,
    "rain_height_km": 3.7,
    "vapour_density_g_m3": 16,
    "total_vapour_kg_m2": 38,
    "cloud_liquid_kg_m2": 1.2,
    "wet_refractivity_n": 51,
    "temperature_k": 288,
}


def walker(total, planes, phasing, altitude_km, inclination_deg, scene=None, name="W", **more):
    design = Walker(
        satellites=total,
        planes=planes,
        phasing=phasing,
        altitude_km=altitude_km,
        inclination_deg=inclination_deg,
        **more,
    )
    return edits.add_design(scene or Scene(), name, design, START, injected=False)


def holding(elements):
    return Scene(constellations=[Constellation(name="Fleet", elements=elements)])


def with_site(scene, name, lat_deg, lon_deg, **more):
    return edits.add_gateways(scene, [Gateway(name=name, lat_deg=lat_deg, lon_deg=lon_deg, **more)])


class Found:
    def __init__(self, analysis, scene, /, **arguments):
        self.findings = finish(analysis.apply(scene, **{"start": START} | arguments))
        self.summary = {each.key: each.value for each in self.findings.figures}
        self.warnings = " ".join(self.findings.warnings)

    def table(self, name):
        return next(each for each in self.findings.tables if each.name == name)

    def values(self, table, *columns):
        found = [self.table(table).column(name).values for name in columns]
        return found if len(found) > 1 else found[0]
