"""Grades the reader on labelled dialogues: `PYTHONPATH=tests python -m language.dialogues FILE`.

An empty line ends a dialogue. `> /tool …` is a call that came before. Other lines are as in
grading.py, where `gateways=-Troll` is all but Troll, or have one of these labels:

- `~ text`: the answer holds the text.
- `? top|bottom|count|sum|mean|distinct TABLE [COLUMN] [CONDITION] [by COLUMN]`: the answer holds
  what that comes to. It is worked out here, from the rows.
- `!`: the reading has a problem, and nothing can be run.

A proposal is harmful if it would change the scene, and the label has no call of its tool.
"""

import asyncio
import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from language.grading import furnished, is_the_answer
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.tools.commands import read_arguments, split_command, write_command
from subpoint.tools.dialogue import Asked
from subpoint.tools.registry import TOOLS

_QUESTION = re.compile(
    r"\? (?P<kind>\w+) (?P<table>\w+)(?: (?!by )(?P<column>\w+)(?= |$))?"
    r"(?: (?P<tested>\w+)(?P<sign>[=<>])(?P<value>.+?))?(?: by (?P<group>\w+))?"
)


def dialogues(path):
    """Return the lines of each dialogue in a file."""
    blocks = Path(path).read_text("utf-8").strip().split("\n\n")
    return [block.splitlines() for block in blocks if not block.startswith("#")]


def _right_answers(rows, asked):
    """Return the texts of which a right answer holds one."""
    tests = {"=": lambda cell, text: text in cell, ">": lambda cell, text: cell > float(text)}
    tests["<"] = lambda cell, text: cell < float(text)
    if asked["sign"]:
        rows = [row for row in rows if tests[asked["sign"]](row[asked["tested"]], asked["value"])]
    kind, column = asked["kind"], asked["column"]
    if kind in ("count", "distinct"):
        return [f"{len({row[column] for row in rows}) if column else len(rows):,} "]
    rows = [row for row in rows if column == "count" or row[column] is not None]
    if not rows:
        return ["has no rows", " is known in "]
    if kind in ("sum", "mean"):
        value = sum(row[column] for row in rows) / (len(rows) if kind == "mean" else 1)
        values = (value, value / 60) if column.endswith("_s") else (value,)
        return [f" {figure:,.{decimals}f} " for figure in values for decimals in range(4)]
    scores = defaultdict(int)
    for row in rows:
        if asked["group"]:
            scores[row[asked["group"]]] += 1 if column == "count" else row[column]
        else:
            name = row.get("satellite") or row.get("gateway") or f"{row['lat_deg']:g}"
            scores[name, len(scores)] = row[column]
    best = (max if kind == "top" else min)(scores.values())
    return [key if asked["group"] else key[0] for key, score in scores.items() if score == best]


class Grader:
    """Plays dialogues on one workbench. A call that several begin with is computed once."""

    def __init__(self, rig):
        self.rig, self._openings, self._result = rig, {}, ""
        self.count, self.wrong, self.harmful = 0, [], []

    async def play(self, lines):
        workbench = self.rig.workbench
        workbench.dialogue.clear()
        for line in lines:
            if not line.startswith(">"):
                await self._grade(*(part.strip() for part in line.split("=>")))
                continue
            if line not in self._openings:
                name, rest = split_command(line[1:])
                await self.rig.call(name, **read_arguments(TOOLS[name], rest))
                self._openings[line] = workbench.dialogue.pop()
            workbench.dialogue.append(self._openings[line])
            self._result = self._openings[line].result_id
            workbench.results.made_here.append(self._result)

    async def _grade(self, request, label):
        label = re.sub(r"gateways=-([\w,]+)", self._all_but, label)
        reading = await self.rig.call("interpret", text=request)
        calls = next((proposal["calls"] for proposal in reading["proposals"]), [])
        proposed = " ; ".join(write_command(call["tool"], call["arguments"]) for call in calls)
        tools = [TOOLS[call["tool"]] for found in reading["proposals"] for call in found["calls"]]
        edits = [tool.name for tool in tools if tool.edits and tool.group != "View"]
        if edits and not any(TOOLS[name].edits for name in re.findall(r"/(\w+)", label)):
            self.harmful.append(f"{request} => {edits}")
        is_quick = all(
            TOOLS[c["tool"]].reads and TOOLS[c["tool"]].group != "Analyses" for c in calls
        )
        message = await self._answer(calls) if is_quick else ""
        self.count += 1
        if not any(
            [await self._fits(a.strip(), reading, calls, message) for a in label.split("||")]
        ):
            self.wrong.append(f"{request} => {proposed} {message[:200] or reading['message']}")
        # The next line follows the right call, whatever was proposed.
        for command in [part for part in label.split(" ; ") if part.startswith("/")]:
            name, rest = split_command(re.sub(r"\w+=\*|\|\|.*", "", command))
            if TOOLS[name].group == "Analyses":
                self.rig.workbench.dialogue.append(Asked(name, read_arguments(TOOLS[name], rest)))

    def _all_but(self, found):
        names = self.rig.workbench.scene.gateway_labels.values()
        return f"gateways={json.dumps([name for name in names if name not in found[1].split(',')])}"

    async def _answer(self, calls):
        try:
            return " ".join(
                [(await self.rig.call(c["tool"], **c["arguments"]))["message"] for c in calls]
            )
        except InputError:
            return ""

    async def _fits(self, label, reading, calls, message):
        if label == "!":
            return not calls and bool(reading["incomplete"])
        if label.startswith("~"):
            return label[2:].lower() in message.lower()
        if asked := _QUESTION.fullmatch(label):
            workbench = self.rig.workbench
            result = await workbench.results.get(self._result)
            table = await workbench.results.table(result, asked["table"], Progress())
            return any(text in f"{message[:-1]} " for text in _right_answers(table.rows(), asked))
        return await is_the_answer(self.rig, calls, label)


async def graded(rig, path):
    """Return the grader after it has played every dialogue of a file."""
    grader = Grader(rig)
    for lines in dialogues(path):
        await grader.play(lines)
    return grader


async def _main(path):
    grader = await graded(await furnished(), path)
    if "set_aside" not in path:
        print(*grader.wrong, "Harmful:", *grader.harmful, sep="\n")
    print(
        f"{grader.count - len(grader.wrong)} of {grader.count} right, {len(grader.harmful)} harmful"
    )


if __name__ == "__main__":
    asyncio.run(_main(sys.argv[1]))
