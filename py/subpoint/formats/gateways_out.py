"""Gateways as CSV and GeoJSON, which `read_gateways` reads back unchanged."""

import json
from collections.abc import Sequence

from subpoint.formats.tables_out import Row, csv_lines, spreadsheet_text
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
_USUAL_BANDS = ("VHF", "UHF", "L", "S", "C", "X", "Ku", "K", "Ka", "Q", "V", "E")


def write_gateways_csv(gateways: Sequence[Gateway]) -> str:
    rows: list[Row] = [_HEADER]
    for each in gateways:
        place = each.lat_deg, each.lon_deg, each.height_m, each.mask_deg
        horizon = "; ".join(f"{azimuth}:{elevation}" for azimuth, elevation in each.horizon)
        name, provider = spreadsheet_text(each.name), spreadsheet_text(each.provider)
        rows.append([name, *place, each.antennas, _bands_cell(each), provider, horizon])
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
            },
        }
        for g in gateways
    ]
    lines = ",\n".join(json.dumps(feature, ensure_ascii=False) for feature in features)
    return f'{{"type": "FeatureCollection", "features": [\n{lines}\n]}}\n'


def _bands(gateway: Gateway) -> list[object]:
    bands = (band.model_dump(exclude_defaults=True) for band in gateway.bands)
    return [band if len(band) > 1 else band["name"] for band in bands]


def _bands_cell(gateway: Gateway) -> str:
    bands = _bands(gateway)
    if all(band in _USUAL_BANDS for band in bands):
        return "; ".join(map(str, bands))
    return json.dumps(bands, ensure_ascii=False)
