"""A tool that lacks an input asks for it, and one press settles it."""

import asyncio

import pytest

from rig import ISS
from subpoint.assistant.transcript import Step
from subpoint.core.errors import MissingInputError, Offer
from subpoint.core.values import Frozen
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import DECLARED, Tool
from subpoint.views.files import import_file


class Weigh(Frozen):
    label: str
    mass_kg: float | None = None


@pytest.fixture(autouse=True)
def asking_tool(monkeypatch):
    async def weigh(context, args):
        if args.mass_kg is None and context.scene.evaluation.hours == 24:
            offers = [
                Offer("12 kg", "weigh", {"mass_kg": 12}),
                Offer("Shorten the window", "set_evaluation", {"hours": 6}),
            ]
            raise MissingInputError("What is its mass?", offers)
        return Outcome(f"{args.label}: {args.mass_kg}, {context.scene.evaluation.hours:g} h")

    monkeypatch.setitem(DECLARED, "weigh", Tool("weigh", "Tests", "Weigh.", Weigh, weigh))


@pytest.mark.parametrize(("pressed", "answer"), [(0, "A: 12.0, 24 h"), (1, "A: None, 6 h")])
async def test_one_press_settles_the_question_and_gives_the_answer(console, pressed, answer):
    await console.start()
    with pytest.raises(MissingInputError, match="What is its mass"):
        await console.page.run("weigh", {"label": "A"})
    entries = console.chat.transcript.entries
    question = entries[-1]
    offer = question.offers[pressed]
    press = {"tool": offer.tool, "arguments": offer.arguments, "offered_by": question.id}
    await console.handle("run", press)
    while question.status == "asking" or entries[-1].status == "running":
        await asyncio.sleep(0)
    assert [step.message for step in entries if step.tool == "weigh"][1:] == [answer]
    assert question.offers == []


async def test_a_dropped_file_asks_again_the_question_that_waited_for_it(console):
    await console.start()
    with pytest.raises(MissingInputError, match="drop a file of element sets"):
        await console.page.run(
            "new_scene", {"preset": "station", "place": "JN58td", "satellites": ["ISS"]}
        )
    await import_file(console.page, "iss.tle", ISS.encode())
    steps = [(step.tool, step.status) for step in console.chat.transcript.latest(Step)]
    assert steps == [("new_scene", "done"), ("import_elements", "done"), ("new_scene", "answered")]
