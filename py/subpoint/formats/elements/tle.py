"""Two-line element sets, with or without names, among whatever text surrounds them."""

import re
from collections.abc import Iterator
from itertools import chain

from subpoint.core.wording import shortened
from subpoint.formats.elements.record import (
    DAY_US,
    ElementRecord,
    catalogue_number,
    checked,
    day_start_us,
)
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.text import label, line_blocks, plain

_SHAPES = {
    "1": "1 NNNNNU YYNNNAAA YYDDD.DDDDDDDD +.NNNNNNNN +NNNNN-N +NNNNN-N N NNNNN",
    "2": "2 NNNNN NNN.NNNN NNN.NNNN NNNNNNN NNN.NNNN NNN.NNNN NN.NNNNNNNNNNNNNN",
}
_POWER = r"(?:[ +0-][ \d]{5}[ +0-]\d|\d{5}-\d\d| {8})"
_ANGLE = r"(?:[ +\d]{3}\.\d{4}|[ +\d]\d\.\d{5}|\d\.\d{6})"
_IN_COLUMNS = {
    "1": re.compile(
        rf"1 [ \w]{{5}}. .{{8}} \d\d[ \d]{{3}}\.\d{{8}} [ +\d-]\.\d{{8}} {_POWER} {_POWER}(?: |$)"
    ),
    "2": re.compile(
        rf"2 [ \w]{{5}} {_ANGLE} {_ANGLE} [ \d]{{7}} {_ANGLE} {_ANGLE} [ \d]\d\.\d{{8}}"
    ),
}
_LOOSE_POWER = r"([+-]?\d{5}[ +-]\d|\d{5}-\d\d)"
_LOOSE_ANGLE = r"\+?(\d{1,3}\.\d{4}|\d\d?\.\d{5})"
_LOOSE = {
    "1": re.compile(
        r"1 ([A-Z]?\d{1,9}) ?([A-Z]?) (?:(\S{1,8}|\d\d \d{1,3} ?[A-Z]{1,3}|\d{5} [A-Z]{1,3}) )?"
        rf"(\d\d)(\d{{3}}| \d{{1,2}})\.(\d{{8}}) ([+-]?)0?(\.\d{{8}}) {_LOOSE_POWER} {_LOOSE_POWER}"
        r"(?: (\d))?(?: (\d{1,5}))?$"
    ),
    "2": re.compile(
        rf"2 ([A-Z]?\d{{1,9}}) {_LOOSE_ANGLE} {_LOOSE_ANGLE} (\d{{7}}) {_LOOSE_ANGLE} "
        rf"{_LOOSE_ANGLE} (\d{{1,2}}\.\d{{8}}) ?(\d{{0,6}})$"
    ),
}
# Enough of a line to tell it from a name such as "2 PATHFINDER".
_ELEMENT_LINE = re.compile(r"[12]\s+[A-Z]?\d\w{0,9}\s.{0,22}\d\.\d")
_STUMP = re.compile(r"[12] +[A-Z]?\d+[A-Z]?(?: +\d.*)?$")
_RUN_TOGETHER = re.compile(
    r"(1 +[A-Z]?\d{1,5}[A-Z] .{40,62}?) (2 +[A-Z]?\d{1,5} .{35,50}?\.\d{8} *\d+)"
)
# Visual observers follow a name with length, width and depth, magnitude, its source and the radar
# cross-section, and at times with apogee and perigee.
_SIZES = re.compile(
    r"(?:(?: +-?\d+\.\d){3,4}(?: +[a-z])?| +-?\d+\.\d +[dv])(?: +[\d.]+)?(?: +\d+ x +\d+)?$"
)
_DESIGNATOR = re.compile(r"(\d\d) *(\d{1,3}) *([A-Z]{1,3})")
_CHECKSUM_VALUES = bytes(
    code - 48 if 48 <= code <= 57 else int(code == ord("-")) for code in range(256)
)
_SGP4_XP = "4"


def checksum(line: str) -> int:
    return sum(line.encode(errors="replace").translate(_CHECKSUM_VALUES)) % 10


def has_tle(head: str) -> bool:
    return any(_ELEMENT_LINE.match(line) for _, _, line in _lines(head))


def tle_records(text: str, remarks: Remarks) -> Iterator[tuple[int, ElementRecord | None]]:
    """Yield each set with its line, and now and then None, to let the caller report progress."""
    title, first, first_number = "", "", 0
    for number, raw, line in _lines(text):
        is_element_line = _ELEMENT_LINE.match(line)
        if first and line.startswith("2") and (is_element_line or _STUMP.match(line)):
            try:
                name = _name(title, first_number, remarks)
                yield number, read_set(name, first, line, (first_number, number), remarks)
            except RecordError as error:
                remarks.reject(first_number if _is_bad(first) else number, error)
            title = first = ""
            continue
        if first:
            remarks.reject(first_number, "Line 1 of this set has no line 2 after it.")
            title = first = ""
        if not is_element_line:
            title = raw
        elif line[0] == "1":
            first, first_number = line, number
        else:
            remarks.reject(number, "Line 2 of this set has no readable line 1 before it.")
            title = ""
        if number % 256 == 0:
            yield number, None
    if first or _STUMP.match(title):
        remarks.reject(first_number if first else number, "The file ends in the middle of a set.")


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the number of each line that is not blank, its text, and its text without quoting."""
    for number, whole in chain.from_iterable(lines for _, lines in line_blocks(text)):
        for piece in _RUN_TOGETHER.split(whole) if len(whole) > 110 else (whole,):
            if raw := piece.strip():
                yield number, raw, plain(raw).lstrip('>" \t').rstrip('",; \t')


def _name(title: str, line: int, remarks: Remarks) -> str:
    """Return the name in the line above a TLE, or "" if that line is no name."""
    title = label(title).lstrip("> ")
    if len(title) > 15 and (sizes := _SIZES.search(title[:120])):
        remarks.leave_unread(["the sizes and magnitude after each name"])
        return title[: sizes.start()].removeprefix("0 ").strip()
    if title.startswith("0 "):
        return title[2:].strip()
    if title.startswith(("#", "```")) or not any(map(str.isalnum, title)):
        return ""
    if title != title.upper() and (len(title.split()) > 5 or title.endswith((":", "."))):
        # A sentence that ends in a colon plainly introduces the sets.
        if not title.endswith(":"):
            warning = (
                f"Line {line}: “{shortened(title, 40)}” before this set reads as a sentence, so "
                "the object is named by its number. If it is the name, put “0 ” before it."
            )
            remarks.warn("objects are named by their numbers", warning)
        return ""
    return title


def read_set(
    name: str, first: str, second: str, numbers: tuple[int, int], remarks: Remarks
) -> ElementRecord:
    """Read two TLE lines as an element set, and warn of mended spacing or a bad checksum."""
    (id_1, one), (id_2, two) = _in_columns(first, "1"), _in_columns(second, "2")
    if id_1 != id_2:
        raise RecordError(f"Line 1 is for object {id_1}, but line 2 is for {id_2}.")
    if one[62:63] == _SGP4_XP:
        raise RecordError("This set is for SGP4-XP (ephemeris type 4), which is not SGP4.")
    try:
        epoch_us = day_start_us(_year(one[18:20]), int(one[20:23]))
        row = (
            id_1,
            epoch_us + int(one[24:32]) * (DAY_US // 10**8),
            float(two[52:63]),
            float("." + two[26:33].replace(" ", "0")),
            float(two[8:16]),
            float(two[17:25]),
            float(two[34:42]),
            float(two[43:51]),
            _power(one[53:61]),
            float(one[33:43]),
            _power(one[44:52]),
        )
    except ValueError:
        raise RecordError("A number has a space or a sign inside it.") from None
    launch = _DESIGNATOR.fullmatch(one[9:17].strip())
    designator = f"{_year(launch[1])}-{int(launch[2]):03}{launch[3]}" if launch else ""
    record = checked(ElementRecord(row, name, designator))

    if one is not first or two is not second:
        remarks.repaired += 1
        warning = f"Line {numbers[0]}: the spacing of object {id_1} was repaired."
        remarks.warn("sets had their spacing repaired", warning)
    for number, given, line in ((numbers[0], first, one), (numbers[1], second, two)):
        body, digit = (line[:68], line[68:69]) if line is given else (given[:-1], given[-1])
        if digit != str(expected := checksum(body)):
            found = f"is {digit}" if digit.strip() else "is missing"
            warning = f"Line {number}: the checksum {found}, and should be {expected}."
            remarks.warn("lines have a wrong or missing checksum", f"{warning} The set was read.")
    return record


def _is_bad(first: str) -> bool:
    """Tell whether the first line of a TLE cannot be read."""
    try:
        _in_columns(first, "1")
    except RecordError:
        return True
    return False


def _in_columns(line: str, kind: str) -> tuple[int, str]:
    """Return a TLE line's catalogue number, and the line with any collapsed spacing restored."""
    if _IN_COLUMNS[kind].match(line):
        return catalogue_number(line[2:7]), line
    loose = _LOOSE[kind].match(" ".join(line[:200].split()))
    if not loose:
        raise RecordError(f"Line {kind} of this set is cut off, or does not fit “{_SHAPES[kind]}”.")
    identity, *fields = loose.groups("")
    if kind == "1":
        mended = "1 00000{:1} {:8} {}{:>3}.{} {:1}{} {:>8} {:>8} {:1} {}".format(*fields)
    else:
        mended = "2 00000 {:>8} {:>8} {} {:>8} {:>8} {:>11}{}".format(*fields)
    return catalogue_number(identity), mended


def _year(two_digits: str) -> int:
    return int(two_digits) + (1900 if int(two_digits) >= 57 else 2000)


def _power(field: str) -> float:
    """Read a TLE's exponent notation, in which ` 45678-3` is 0.45678e-3."""
    if field[5] == "-":
        return float(f".{field[:5]}e{field[5:]}")
    sign = "-" if field[0] == "-" else ""
    return float(f"{sign}.{field[1:6]}e{field[6:]}".replace(" ", "0")) + 0.0
