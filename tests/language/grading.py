"""Grades the reader on labelled requests: `PYTHONPATH=tests python tests/language/grading.py FILE`.

A line is `[pin] request => /tool name=value ; /next_tool … || another right answer`. With nothing
after the arrow, nothing may be proposed. `*` takes any value or none. Names, times and numbers are
compared as the tools resolve them, and an argument that the label lacks must be at its default.
"""

import asyncio
import re
import sys
from datetime import timedelta
from pathlib import Path

from rig import ISS, Rig
from subpoint.core.errors import InputError
from subpoint.library.models import MODELS
from subpoint.scene.lookup import find_gateway, find_satellites
from subpoint.scene.view import Subject
from subpoint.tools.caller import Caller
from subpoint.tools.commands import read_arguments, split_command, write_command
from subpoint.tools.registry import TOOLS


async def furnished():
    """Set up the starter scene on Friday 2026-07-24 at 12:00, with things of every kind to name."""
    rig = Rig()
    await rig.workbench.configure({"notes": True})
    await rig.call("import_elements", text=ISS, constellation="Stations")
    await rig.call("save_scenario", name="Winter plan")
    plan = await rig.call("plan_contacts", hours=0.3)
    await rig.call("commit_plan", result=plan["id"])
    await rig.call("gateway_outage", gateway="Wallops", start="-3h", end="-2h")
    await rig.call("add_gateway", name="Kiruna", lat_deg=67.9, lon_deg=21.1)
    passes = await rig.call("find_passes", hours=1)
    await rig.call("save_chart", result=passes["id"], name="Pass lengths")
    await rig.call("create_report", title="Weekly brief", text="Draft")
    # The requests stand by themselves, and follow nothing up.
    rig.workbench.dialogue.clear()
    return rig


def labelled(path):
    lines = [line for line in Path(path).read_text("utf-8").splitlines() if line[:1] not in "#"]
    return [tuple(part.strip() for part in line.split("=>")) for line in lines]


async def proposals_for(rig, request):
    pin, text = re.fullmatch(r"(?:\[(.*?)\] )?(.*)", request).groups()
    scene = rig.workbench.scene
    kind = Subject.gateway if pin in scene.gateway_labels.values() else Subject.satellite
    caller = Caller(pins=[kind(scene, pin)] if pin else [])
    return (await rig.workbench.call("interpret", {"text": text}, caller)).data["proposals"]


async def _meaning(rig, tool, arguments):
    workbench = rig.workbench
    scene, clock = workbench.scene, workbench.clock
    values = dict(tool.parse(arguments, clock=clock))
    for field in tool.fields:
        value = values[field.name]
        typed = list(value) if isinstance(value, tuple) else [value]
        if value and field.names == "gateway":
            values[field.name] = sorted(find_gateway(scene, name).id for name in typed)
        elif value and field.names == "satellite":
            values[field.name] = find_satellites(scene, typed)
        elif value and field.names in ("report", "chart", "artifact"):
            values[field.name] = (await workbench.library.find(MODELS, value)).id
        elif value and field.names in ("result", "plan") and field.kind != "list":
            values[field.name] = await workbench.results.id_if_latest(value)
        elif value and field.names in ("what_if", "injected", "workflow", "constellation"):
            values[field.name] = value.lower().replace(" ", "-")
        elif value is None and field.otherwise in field.choice_words:
            values[field.name] = {"true": True, "false": False}.get(
                field.otherwise, field.otherwise
            )
    if "end" in values and values.get("hours"):
        values["end"] = (values["start"] or clock) + timedelta(hours=values["hours"])
        values["hours"] = None
    return {name: None if value == clock else value for name, value in values.items()}


async def _is_the_call(rig, call, command):
    name, rest = split_command(command)
    if call["tool"] != name:
        return False
    free = re.findall(r"(\w+)=\*", rest)
    wanted = read_arguments(TOOLS[name], re.sub(r"\w+=\*", "", rest))
    wanted |= {name: call["arguments"].get(name) for name in free}
    try:
        meanings = [
            await _meaning(rig, TOOLS[name], given) for given in (wanted, call["arguments"])
        ]
    except InputError:
        return False
    return meanings[0] == meanings[1]


async def is_the_answer(rig, calls, answer):
    """Return whether the calls mean what the label's commands do."""
    commands = [command for command in answer.split(" ; ") if command.strip()]
    pairs = zip(calls, commands, strict=False)
    return len(calls) == len(commands) and all([await _is_the_call(rig, *pair) for pair in pairs])


async def misread(rig, cases):
    """Each request whose first proposal does not do the job, with what was proposed."""
    wrong = []
    for request, label in cases:
        calls = next((best["calls"] for best in await proposals_for(rig, request)), [])
        if not any([await is_the_answer(rig, calls, answer) for answer in label.split("||")]):
            proposed = " ; ".join(write_command(c["tool"], c["arguments"]) for c in calls)
            said = proposed or (await rig.call("interpret", text=request))["message"]
            wrong.append(f"{request} => {said}")
    return wrong


async def _main(path):
    cases = labelled(path)
    wrong = await misread(await furnished(), cases)
    print(*wrong, f"{len(cases) - len(wrong)} of {len(cases)} right", sep="\n")


if __name__ == "__main__":
    asyncio.run(_main(sys.argv[1]))
