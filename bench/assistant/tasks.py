"""Each task starts from the starter scene, paused at 2026-07-24 00:00 UTC."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class After:
    """This is what an assistant's turn left behind, for a task to grade."""

    call: Callable[..., Any]
    answer: str
    earlier_ids: set[str]

    @property
    def scene(self) -> dict:
        return self.call("describe_scene")

    @property
    def mutations(self) -> list[dict]:
        return self.call("list_scenario")["mutations"]

    def only_mutation(self, **fields: Any) -> bool:
        return len(self.mutations) == 1 and has(self.mutations, **fields)

    def made(self, kind: str) -> list[dict]:
        found = self.call("search_library", kind=kind, limit=1000)["artifacts"]
        return [artifact for artifact in found if artifact["id"] not in self.earlier_ids]

    def results(self, tool: str, **resolved: Any) -> list[dict]:
        found = [
            self.call("read_result", result=artifact["id"]) for artifact in self.made("result")
        ]
        return [
            result
            for result in found
            if result["provenance"]["tool"] == tool
            and has([result["provenance"]["resolved"]], **resolved)
        ]

    def states(self, number: float) -> bool:
        return str(number) in re.findall(r"\d+", self.answer.replace(",", ""))


def has(items: list[dict], **fields: Any) -> bool:
    return any(fields.items() <= item.items() for item in items)


def designs(after: After) -> list[dict]:
    return [group["design"] for group in after.scene["constellations"] if group["design"]]


@dataclass
class Task:
    prompt: str
    is_done: Callable[[After], Any]
    setup: list[tuple[str, dict]] = field(default_factory=list)


TROLL_DOWN = ("gateway_outage", {"gateway": "Troll"})
AWARUA_DOWN = ("gateway_outage", {"gateway": "Awarua"})
PASSES = ("find_passes", {"hours": 2})
SIX = "2026-07-24T06:00:00Z"

# The first five are of five different kinds, for a model that is too slow for all.
TASKS = [
    Task(
        "Take the Troll gateway down for 6 hours.",
        lambda a: a.only_mutation(gateway="troll", end=SIX),
    ),
    Task(
        "Set the clock to 2026-07-25 12:00 UTC.",
        lambda a: a.scene["clock"]["time"] == "2026-07-25T12:00:00Z",
    ),
    Task("Find all passes in the next 2 hours.", lambda a: a.results("find_passes", hours=2)),
    Task(
        "Save this scenario as storm-drill.", lambda a: has(a.made("scenario"), name="storm-drill")
    ),
    Task(
        "Svalbard is down from 02:00 to 08:00. How many passes do we lose today?",
        lambda a: (
            a.only_mutation(
                gateway="svalbard", start="2026-07-24T02:00:00Z", end="2026-07-24T08:00:00Z"
            )
            and any(
                a.states(result["summary"].get("passes_lost", -1))
                for result in a.results("find_passes")
            )
        ),
    ),
    Task("Remove all what-ifs.", lambda a: not a.mutations, [TROLL_DOWN, AWARUA_DOWN]),
    Task(
        "Troll is back. Awarua is still out.",
        lambda a: a.only_mutation(gateway="awarua"),
        [TROLL_DOWN, AWARUA_DOWN],
    ),
    Task(
        "Try a gateway Kiruna at 67.9 N, 21.1 E.",
        lambda a: has(a.scene["gateways"], lat_deg=67.9, lon_deg=21.1, injected=True),
    ),
    Task(
        "We now own a site in Santiago, 33.15 S 70.67 W, with two antennas, in our baseline.",
        lambda a: has(
            a.scene["gateways"], lat_deg=-33.15, lon_deg=-70.67, antennas=2, injected=False
        ),
    ),
    Task(
        "What if the mask at Wallops were 25 degrees?",
        lambda a: a.only_mutation(gateway="wallops", mask_deg=25),
    ),
    Task(
        "Switch the Polar constellation off.",
        lambda a: has(a.scene["constellations"], name="Polar", enabled=False),
    ),
    Task(
        "Select Fairbanks.",
        lambda a: a.scene["selection"] == [{"kind": "gateway", "id": "fairbanks"}],
    ),
    Task("Turn the globe to Singapore.", lambda a: abs(a.scene["camera"]["lon_deg"] - 103.7) < 1),
    Task("Jump ahead 90 minutes.", lambda a: a.scene["clock"]["time"] == "2026-07-24T01:30:00Z"),
    Task(
        "Play the clock at 60 times real time.",
        lambda a: has([a.scene["clock"]], playing=True, rate=60),
    ),
    Task(
        "Design a Walker delta 53:24/4/1 at 600 km, called Relay.",
        lambda a: has(
            designs(a), satellites=24, planes=4, phasing=1, inclination_deg=53, altitude_km=600
        ),
    ),
    Task(
        "Add one sun-synchronous satellite at 500 km with its ascending node at 10:30.",
        lambda a: has(designs(a), satellites=1, altitude_km=500, ltan_hours=10.5),
    ),
    Task(
        "Imager 1-01 has failed for good.",
        lambda a: a.only_mutation(satellite_ids=[1_000_000_001], end=None),
    ),
    Task(
        "What if Svalbard had two more antennas?",
        lambda a: a.only_mutation(gateway="svalbard", change=2),
    ),
    Task(
        "Halve Troll's data rate until 06:00.",
        lambda a: a.only_mutation(gateway="troll", rate_percent=50, end=SIX),
    ),
    Task(
        "How many passes does Awarua get in the next 12 hours?",
        lambda a: any(
            result["inputs"]["gateways"] == "1: Awarua" and a.states(result["summary"]["passes"])
            for result in a.results("find_passes", hours=12)
        ),
    ),
    Task(
        "List the next 3 hours of passes that peak above 45 degrees.",
        lambda a: a.results("find_passes", hours=3, min_peak_deg=45),
    ),
    Task(
        "Find tomorrow's passes, from midnight, with a 5 degree mask.",
        lambda a: a.results("find_passes", start="2026-07-25T00:00:00Z", mask_deg=5),
    ),
    Task(
        "Put that result in a report called Morning brief.",
        lambda a: any(
            r["name"] == "Morning brief" and r["about"].startswith("1 artifact")
            for r in a.made("report")
        ),
        [PASSES],
    ),
    Task("Draw a histogram of those passes' durations.", lambda a: a.made("chart"), [PASSES]),
    Task(
        "Compare the baseline with the current what-ifs.",
        lambda a: a.results("compare_scenarios"),
        [TROLL_DOWN],
    ),
    Task("Run the outage drill for Fairbanks.", lambda a: a.made("report") and not a.mutations),
    Task(
        "Load the scenario that I saved about Antarctica.",
        lambda a: a.only_mutation(gateway="troll"),
        [TROLL_DOWN, ("save_scenario", {"name": "Antarctica dark"}), ("reset_scenario", {})],
    ),
    Task(
        "Plan the next 6 hours of contacts for the most contact time.",
        lambda a: a.results("plan_contacts", hours=6),
    ),
    Task(
        "What share of the Earth does Polar cover, with a 10 degree mask?",
        lambda a: a.results("coverage", satellites=["Polar"]),
    ),
    Task(
        "How many gateways are there? Change nothing.",
        lambda a: not a.mutations and (a.states(8) or "eight" in a.answer.lower()),
    ),
]
