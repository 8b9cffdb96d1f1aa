"""Gateways as CSV and GeoJSON, which `read_gateways` reads back unchanged."""

import json
from collections.abc import Sequence

from subpoint.formats.sites.bands import USUAL_BANDS
from subpoint.formats.sites.gateway_headers import AVOIDANCE, TERMS
from subpoint.formats.tables.writing import Row, csv_lines
from subpoint.radio.climate import CLIMATE_FIELDS
from subpoint.radio.hardware import stated
from subpoint.scene.billing import has_prices
from subpoint.scene.gateway import Gateway

_HEADER = [
    "name",
    "lat_deg",
    "lon_deg",
    "height_m",
    "mask_deg",
    "antennas",
    "bands",
    "provider",
    "horizon",
]


def write_gateways_csv(gateways: Sequence[Gateway]) -> str:
    """Return the gateways as CSV. An optional term has a column only if some gateway states it."""
    terms = [
        term
        for term in (*AVOIDANCE, *TERMS, "status", *CLIMATE_FIELDS)
        if any(term in _terms(gateway) for gateway in gateways)
    ]
    rows: list[Row] = [[*_HEADER, *terms]]
    for gateway in gateways:
        place = gateway.lat_deg, gateway.lon_deg, gateway.height_m, gateway.mask_deg
        horizon = "; ".join(f"{azimuth}:{elevation}" for azimuth, elevation in gateway.horizon)
        stated = [_terms(gateway).get(term) for term in terms]
        equipment = gateway.antennas, _bands_cell(gateway)
        rows.append([gateway.name, *place, *equipment, gateway.provider, horizon, *stated])
    return csv_lines(rows)


def write_gateways_geojson(gateways: Sequence[Gateway]) -> str:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [g.lon_deg, g.lat_deg, g.height_m]},
            "properties": {
                "name": g.name,
                "mask_deg": g.mask_deg,
                "antennas": g.antennas,
                "bands": _bands(g),
                "provider": g.provider,
                "horizon": g.horizon,
                **_terms(g),
            },
        }
        for g in gateways
    ]
    lines = ",\n".join(json.dumps(feature, ensure_ascii=False) for feature in features)
    return f'{{"type": "FeatureCollection", "features": [\n{lines}\n]}}\n'


def _terms(gateway: Gateway) -> dict[str, float | str]:
    """Return a gateway's angles, terms, climate and status, where they are not defaults."""
    terms = gateway.model_dump(include={*AVOIDANCE, *TERMS}, exclude_defaults=True)
    terms |= {"price_per_min": gateway.price_per_min} if has_prices(gateway) else {}
    return terms | stated(gateway.climate) | ({} if gateway.enabled else {"status": "off"})


def _bands(gateway: Gateway) -> list[object]:
    """Return a gateway's bands as plain data, with a usual band by its name alone."""
    bands = (band.model_dump(exclude_defaults=True) for band in gateway.bands)
    return [
        band["name"] if len(band) == 1 and band["name"] in USUAL_BANDS else band for band in bands
    ]


def _bands_cell(gateway: Gateway) -> str:
    """Return a gateway's bands as names between semicolons if all are usual, or else as JSON."""
    bands = _bands(gateway)
    if all(band in USUAL_BANDS for band in bands):
        return "; ".join(map(str, bands))
    return json.dumps(bands, ensure_ascii=False)
