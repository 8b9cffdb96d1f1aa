"""Writes the table of solar activity: `python3 -m builder.solar_activity FILE`.

FILE is a CSV of monthly means from CelesTrak's SW-All.txt, with the columns month, f107 and ap.
A forecast month has no Ap.
"""

import csv
import sys
from pathlib import Path

TARGET = Path(__file__).parents[1] / "py/subpoint/motion/solar_table.py"
_HEAD = '''"""Monthly means of solar activity. `builder/solar_activity.py` writes this file.

The figures are from CelesTrak's space weather file (celestrak.org), and its Ap is that of GFZ
Potsdam, under CC BY 4.0.
"""

'''


def main(source: Path) -> None:
    with source.open(encoding="utf-8", newline="") as file:
        rows = {row["month"]: row for row in csv.DictReader(file)}
    years = range(int(min(rows)[:4]), int(max(rows)[:4]) + 1)
    text = (
        f"{_HEAD}FIRST_YEAR = {years[0]}\n\n# A line is a year. A month without a value is nan.\n"
    )
    for name in ("f107", "ap"):
        lines = [
            " ".join(
                rows.get(f"{year}-{month:02}", {}).get(name) or "nan" for month in range(1, 13)
            )
            for year in years
        ]
        text += f'{name.upper()} = """\n' + "\n".join(lines) + '\n"""\n'
    TARGET.write_text(text, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
