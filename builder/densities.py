"""Writes the table of mean air density: `python -m builder.densities`, with pymsis installed."""

from importlib import import_module
from pathlib import Path

TARGET = Path(__file__).parents[1] / "py/subpoint/motion/atmosphere_table.py"
FLUXES_SFU = (60, 70, 80, 90, 105, 125, 150, 175, 200, 230, 260, 300)
HEIGHTS_KM = (
    *range(80, 200, 10),
    *range(200, 600, 20),
    *range(600, 1000, 40),
    *range(1000, 2501, 100),
)
AP, CALM_AP = 15, 5


def _logarithms(flux_sfu: int, ap: int) -> list[float]:
    """Return the logarithm of the air's mean density over the globe and the year, by height.

    Longitude stands in for the time of day.
    """
    np, pymsis = import_module("numpy"), import_module("pymsis")
    dates = np.datetime64("2021-01-15T00") + np.arange(12) * np.timedelta64(730, "h")
    lats_deg = np.degrees(np.arcsin(np.arange(-11, 12, 2) / 12))
    fluxes, aps = np.full(12, flux_sfu), np.full((12, 7), ap)
    found = pymsis.calculate(
        dates, np.arange(0, 360, 45), lats_deg, HEIGHTS_KM, fluxes, fluxes, aps, version=0
    )
    return list(np.log(found[..., 0].astype(float).mean(axis=(0, 1, 2))))


def _rows(ap: int) -> str:
    rows = zip(HEIGHTS_KM, *(_logarithms(flux, ap) for flux in FLUXES_SFU), strict=True)
    lines = [
        f"{height:4}" + "".join(f" {logarithm:.3f}" for logarithm in row) for height, *row in rows
    ]
    return '"""\n' + "\n".join(lines) + '\n"""\n'


def main() -> None:
    TARGET.write_text(
        '"""NRLMSISE-00, averaged. `builder/densities.py` writes this file."""\n\n'
        f"FLUXES_SFU = {FLUXES_SFU}\nAP, CALM_AP = {AP}, {CALM_AP}\n\n"
        "# A height in km, then the natural logarithm of the density in kg/m³ at each flux.\n"
        f"ROWS = {_rows(AP)}CALM_ROWS = {_rows(CALM_AP)}",
        "utf-8",
    )


if __name__ == "__main__":
    main()
