"""Writes the table of the Earth's orientation: `.venv/bin/python -m builder.earth_orientation`.

It reads the IERS's finals2000A file from the astropy-iers-data package that requirements/dev.txt
pins. A test fails when the pin has moved and the table has not.
"""

import textwrap
from importlib import import_module
from pathlib import Path

TARGET = Path(__file__).parents[1] / "py/subpoint/motion/earth_orientation_table.py"
STEP_DAYS = 4
_UNIX_MJD = 40_587
_TAI_LEAD_IN_1973_S = 12


def table_source() -> str:
    package = import_module("astropy_iers_data")
    lines = Path(package.IERS_A_FILE).read_text("ascii").splitlines()
    rows, lead_s, before_s = [], _TAI_LEAD_IN_1973_S, 1.0
    for line in [line for line in lines if line[58:68].strip()]:
        ut1_minus_utc_s = float(line[58:68])
        # UT1 - UTC jumps up at each leap second, and TAI - UT1 runs on smoothly.
        lead_s += ut1_minus_utc_s > before_s + 0.5
        before_s = ut1_minus_utc_s
        pole_arcsec = float(line[18:27]), float(line[37:46])
        values = (
            (lead_s - ut1_minus_utc_s) * 1e4,
            *(angle_arcsec * 1e3 for angle_arcsec in pole_arcsec),
        )
        rows.append((int(float(line[7:15])) - _UNIX_MJD, [*map(round, values)]))
    kept = rows[::STEP_DAYS]
    earlier = [[0, 0, 0], *(values for _, values in kept)]
    steps = (
        now - old
        for (_, row), last in zip(kept, earlier, strict=False)
        for now, old in zip(row, last, strict=True)
    )
    return (
        '"""The IERS\'s Earth orientation. `builder/earth_orientation.py` writes this file."""\n\n'
        f'SOURCE = "astropy-iers-data {package.__version__}"\n'
        f"FIRST_UNIX_DAY, STEP_DAYS = {kept[0][0]}, {STEP_DAYS}\n\n"
        "# For each step, the change in TAI - UT1 in 0.1 ms, and in the pole's x and y in mas.\n"
        f'CHANGES = """\n{textwrap.fill(" ".join(map(str, steps)), 100)}\n"""\n'
    )


if __name__ == "__main__":
    TARGET.write_text(table_source(), "utf-8")
