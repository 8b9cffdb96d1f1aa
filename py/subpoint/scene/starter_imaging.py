"""The starter's imaging mission: a made-up payload and power system, and real places to image."""

from subpoint.scene.imaging import ImagingTarget, Targets

EQUIPMENT = {
    "payload": {
        "sensor": "visible",
        "max_off_nadir_deg": 30,
        "slew_deg_s": 1.5,
        "slew_deg_s2": 0.5,
        "settle_s": 3,
        "swath_km": 20,
        "data_rate_mbps": 1200,
        "duration_s": 10,
    },
    "power": {
        "battery_wh": 150,
        "max_discharge_percent": 40,
        "solar_w": 70,
        "idle_w": 25,
        "imaging_w": 30,
        "slew_w": 15,
        "transmit_w": 40,
    },
}

# Each has its position and its weight.
_PLACES = (
    ("Mount Etna", 37.75, 14.99, 3),
    ("Kilauea", 19.41, -155.28, 3),
    ("Popocatépetl", 19.02, -98.63, 3),
    ("Mount Merapi", -7.54, 110.45, 3),
    ("Mount Nyiragongo", -1.52, 29.25, 3),
    ("Sakurajima", 31.59, 130.66, 3),
    ("Cotopaxi", -0.68, -78.44, 3),
    ("Mount Ruapehu", -39.28, 175.57, 3),
    ("Suez Canal", 30.46, 32.35, 2),
    ("Panama Canal", 9.08, -79.68, 2),
    ("Port of Rotterdam", 51.95, 4.08, 2),
    ("Yangshan Port", 30.63, 122.06, 2),
    ("Port of Santos", -23.96, -46.3, 2),
    ("Port of Durban", -29.88, 31.03, 2),
    ("Jebel Ali Port", 25.01, 55.06, 2),
    ("Port of Long Beach", 33.75, -118.22, 2),
    ("Three Gorges Dam", 30.82, 111.0, 2),
    ("Itaipu Dam", -25.41, -54.59, 2),
    ("Kariba Dam", -16.52, 28.76, 2),
    ("Hoover Dam", 36.02, -114.74, 2),
    ("Jakobshavn Glacier", 69.17, -49.83, 1),
    ("Aletsch Glacier", 46.45, 8.07, 1),
    ("Gangotri Glacier", 30.83, 79.17, 1),
    ("Perito Moreno Glacier", -50.48, -73.1, 1),
    ("Columbia Glacier", 61.16, -147.07, 1),
    ("Pine Island Glacier", -75.17, -100.0, 1),
    ("Aral Sea", 45.0, 59.0, 1),
    ("Lake Chad", 13.0, 14.3, 1),
    ("Lake Eyre", -28.4, 137.4, 1),
    ("Lake Urmia", 37.7, 45.4, 1),
    ("Okavango Delta", -19.3, 22.9, 1),
    ("Mekong Delta", 10.0, 106.0, 1),
    ("Lena Delta", 72.8, 126.5, 1),
    ("Sundarbans", 21.95, 89.2, 1),
    ("Heron Reef", -23.45, 151.95, 1),
    ("Salar de Uyuni", -20.2, -67.6, 1),
)


def starter_targets() -> Targets | None:
    return Targets.of(
        ImagingTarget(name, lat_deg, lon_deg, weight=weight, preset=True)
        for name, lat_deg, lon_deg, weight in _PLACES
    )
