"""Each limit refuses before the work starts, under caps that the work itself would break.

This file is also the capped process: run as a script, it prints what each attempt was told.
"""

import asyncio
import gzip
import io
import json
import os
import resource
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest

from orbit_files import opm
from rig import ISS, Rig
from subpoint.analysis.catalogue import ANALYSES
from subpoint.assistant.attachments import attach
from subpoint.assistant.conversation import Conversation
from subpoint.core.errors import InputError, LimitError
from subpoint.core.packing import pack
from subpoint.core.packing import unpack as unpack_link
from subpoint.core.progress import time_left
from subpoint.core.wording import times_over
from subpoint.notes.exchange import notes_in
from subpoint.tools.files import call_for, open_file
from subpoint.tools.registry import TOOLS

pytestmark = [
    pytest.mark.native,
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory."),
]

SPARE_BYTES = 500_000_000
CPU_S = 14
OMM_HEADER = "NORAD_CAT_ID,EPOCH,MEAN_MOTION,ECCENTRICITY,INCLINATION\n"


def sites(count):
    return "name,lat,lon\n" + "".join(f"S{n},{n % 60},{n % 170}\n" for n in range(count))


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def gzipped_mb(megabytes):
    return gzip.compress(b" " * 1_000_000) * megabytes


def compressed_run(codes):
    """Return a .Z file of one letter, in which each code is one letter longer than the last."""
    packed, width, waiting = bytearray(b"\x1f\x9d\x90"), 9, [ord("a"), *range(257, 256 + codes)]
    while waiting:
        count = 256 if width == 9 else 1 << (width - 1)
        group, waiting = waiting[:count], waiting[count:]
        bits = "".join(f"{code:0{width}b}" for code in reversed(group))
        packed += int(bits, 2).to_bytes((len(bits) + 7) // 8, "little")
        width += 1
    return bytes(packed)


def many_burns(count):
    burn = "MAN_EPOCH_IGNITION = 2026-07-25T00:00:00\nMAN_DURATION = 9000\nMAN_REF_FRAME = GCRF\n"
    burn += "".join(f"MAN_DV_{axis} = 0.00001\n" for axis in "123")
    return opm([7000, 0, 0, 0, 7.5, 0]) + burn * count


def billion_laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return f'<?xml version="1.0"?><!DOCTYPE ndm [<!ENTITY e0 "ha">{entities}]><ndm>&e9;</ndm>'


def workbook_with(xml):
    return zipped({"[Content_Types].xml": xml, "xl/workbook.xml": xml})


async def drop(rig, data):
    for file in await open_file(rig.host, "file", data):
        tool, arguments = call_for(file)
        await rig.call(tool, **arguments)


async def attach_all(rig, sizes):
    held = []
    for number, size in enumerate(sizes):
        held = await attach(rig.host, held, f"{number}.pdf", b"%PDF-".ljust(size))


async def too_many_passes(_):
    rig = Rig()
    first, second = ISS.splitlines()[1:]
    fleet = (f"{first}\n{second}\n".replace("25544", f"{n:05}") for n in range(1, 1001))
    await rig.call("import_elements", text="".join(fleet))
    await rig.call("import_gateways", text=sites(300))
    await rig.call("find_passes", hours=31 * 24)


async def ask(rig, text):
    await Conversation(rig.workbench, None).ask(text)


async def unpack_spaces(megabytes):
    unpack_link(pack(" " * megabytes * 1_000_000))


async def open_notes(data):
    notes_in("notes.zip", data)


def text_to(tool, make):
    return lambda rig: rig.call(tool, text=make())


def dropped(make):
    return lambda rig: drop(rig, make())


elements = partial(text_to, "import_elements")
gateways = partial(text_to, "import_gateways")

# By name: what the refusal must say, and the attempt.
ATTEMPTS = {
    "file": ("100 MB", dropped(lambda: bytes(100_000_001))),
    **{
        f"text for {tool}": ("100 MB", text_to(tool, lambda: " " * 100_000_001))
        for tool in ("import_elements", "import_gateways", "import_scenario", "verify_report")
    },
    "TLE objects": ("100,000", elements(lambda: ISS * 100_001)),
    "CSV objects": (
        "100,000 element sets",
        elements(lambda: OMM_HEADER + "5,2026-07-24T00:00:00,15,0,53\n" * 100_001),
    ),
    "JSON objects": (
        "100,000 element sets",
        elements(lambda: json.dumps([{"MEAN_MOTION": 15, "NORAD_CAT_ID": 5}] * 100_001)),
    ),
    "objects unpacked": ("100,000", dropped(lambda: gzip.compress(ISS.encode() * 100_001, 1))),
    "gzip of 10 GB": ("100 MB", dropped(lambda: gzipped_mb(10_000))),
    "a small .Z file": ("100 MB", dropped(lambda: compressed_run(32_000))),
    "empty lines": ("5,000,000", dropped(lambda: gzip.compress(b"\n" * 1_000_000) * 95)),
    "cells in a row": ("500 columns", gateways(lambda: "name,lat,lon\n" + "1," * 20_000_000)),
    "burns": ("500 burns", text_to("import_ephemeris", lambda: many_burns(5_000))),
    "a typed name": (
        "10,000",
        lambda rig: rig.call("add_gateway", name="x" * 1_000_000, lat_deg=0, lon_deg=0),
    ),
    "a satellite's name": ("10,000", elements(lambda: "x" * 1_000_000 + ISS)),
    "a site's name": (
        "10,000",
        gateways(lambda: json.dumps([{"name": "x" * 1_000_000, "lat": 1, "lon": 2}])),
    ),
    "archives that add up": (
        "100 MB",
        dropped(lambda: zipped({f"{n}.gz": gzipped_mb(40) for n in range(50)})),
    ),
    "link unpacked": ("100 MB", lambda _: unpack_spaces(101)),
    "archive depth": (
        "3 deep",
        dropped(lambda: zipped({"a": zipped({"b": zipped({"c": gzipped_mb(1)})})})),
    ),
    "archive files": ("1,000", dropped(lambda: zipped(dict.fromkeys(map(str, range(1001)), "")))),
    "notes": ("2,000", lambda _: open_notes(zipped({f"{n}.md": "" for n in range(2001)}))),
    "JSON depth": ("64 deep", elements(lambda: '{"MEAN_MOTION":' + "[" * 1_000_000)),
    "GeoJSON depth": ("64 deep", gateways(lambda: '{"features":' + "[" * 1_000_000)),
    "XML depth": ("64 deep", elements(lambda: "<ndm>" + "<a>" * 1_000_000)),
    "scenario depth": ("nested", text_to("import_scenario", lambda: '{"a":' * 1_000_000)),
    "XML entities": ("entities", elements(billion_laughs)),
    "XML entities in a workbook": ("entities", dropped(lambda: workbook_with(billion_laughs()))),
    "gateways in a file": ("2,000", gateways(lambda: sites(200_000))),
    "gateways in a scene": ("2,000", gateways(lambda: sites(2_000))),
    **{
        f"window of {name}": (
            f"{days} days",
            partial(
                lambda rig, name, days: rig.call(name, hours=days * 24 + 1), name=name, days=days
            ),
        )
        for name, days in (
            dict.fromkeys(ANALYSES, 31) | {"find_eclipses": 366, "sun_outages": 366}
        ).items()
    },
    "rows": ("10 million rows", too_many_passes),
    "message": ("2 MB", lambda rig: ask(rig, "é" * 1_000_001)),
    "attachments": ("5 attachments", lambda rig: attach_all(rig, [10] * 6)),
    "attachments together": ("20 MB", lambda rig: attach_all(rig, [11_000_000] * 2)),
}


async def attempt_all():
    rig = Rig()
    scene = rig.workbench.scene
    for name, (_, attempt) in ATTEMPTS.items():
        try:
            await attempt(rig)
            told = "It was not refused."
        except InputError as error:
            told = str(error)
        print(json.dumps([name, told if rig.workbench.scene is scene else "The scene changed."]))


@pytest.fixture(scope="module")
def told():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
    run = subprocess.run([sys.executable, "-u", __file__], env=environment, capture_output=True)
    assert run.returncode == 0, (run.stdout[-300:], run.stderr.decode())
    return dict(map(json.loads, run.stdout.splitlines()))


@pytest.mark.parametrize("name", ATTEMPTS)
def test_past_a_limit_the_refusal_is_quick_and_names_it(told, name):
    assert ATTEMPTS[name][0] in told[name]


if __name__ == "__main__":
    pages_in_use = int(Path("/proc/self/statm").read_text().split()[0])
    cap_bytes = pages_in_use * resource.getpagesize() + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap_bytes, cap_bytes))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_S, CPU_S))
    asyncio.run(attempt_all())


async def test_a_refusal_shows_the_excess_however_small(rig):
    with pytest.raises(LimitError, match=r"744 hours\), and 744.25 hours"):
        await rig.call("find_passes", hours=744.25)
    assert [times_over(each) for each in (1.0004, 1.26, 1234.5)] == [
        "1.01 times",
        "1.26 times",
        "1,240 times",
    ]


def test_the_time_left_is_told_once_it_can_be():
    cases = ((0.5, 1), (0.001, 10), (0.99, 10), (0.25, 10), (0.01, 24))
    assert [time_left(*each) for each in cases] == [
        "",
        "",
        "",
        "about 30 s left",
        "about 40 min left",
    ]


async def test_no_argument_of_any_tool_takes_half_a_surrogate_pair(rig):
    await rig.workbench.configure({"notes": True})
    for tool in TOOLS.values():
        for field in tool.fields:
            for value in ("a\ud83d", ["a\ud83d"], {"a": {"\udc00": 1}}):
                with pytest.raises(InputError, match=f"^{field.name}: .*invalid Unicode"):
                    await rig.call(tool.name, **{field.name: value})
    await rig.call("create_report", title="A whole pair: \U0001f680")
    await rig.call("save_scenario", name="Still saves")
