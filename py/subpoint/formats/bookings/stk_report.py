"""STK's access reports, printed or as CSV, reduced to their table."""

import re

from subpoint.formats.text import opening

_HEADER = re.compile(r"Start Time \(\w+\).*Stop Time \(\w+\)")
_STATISTICS = re.compile(r"\W*((Global |Section )?Statistics|(Min|Max|Mean|Total) Duration)\b")
_PAIR = re.compile(r'"?([^\s,"]+-To-[^\s,"]+)"?,*')


def is_access_report(text: str) -> bool:
    return bool(_HEADER.search(opening(text)[:8000]))


def access_table(text: str) -> str:
    """Return the table, with each block's title in a first column. Every line keeps its number.

    The statistics are left out, as they repeat the shortest and the longest access.
    """
    lines, title, is_in_table, delimiter = [], "", False, ""
    for whole in text.split("\n"):
        line, first = whole.strip(), title
        if _HEADER.search(line):
            is_in_table, first = True, "Access block"
            delimiter = next((mark for mark in "\t;," if mark in line), "")
        elif _STATISTICS.match(line):
            is_in_table = False
        elif pair := _PAIR.fullmatch(line):
            title, line = pair[1], ""
        if not is_in_table or not line.strip("- ,;"):
            lines.append("")
        elif delimiter:
            lines.append(f"{first}{delimiter}{whole}")
        else:
            lines.append("\t".join([first, *re.split(r"\s{2,}", line)]))
    return "\n".join(lines)
