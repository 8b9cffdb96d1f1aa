"""The copy of the scene and the conversation that the main thread holds, to outlive this worker.

It is pickled: it stays in this tab's memory, and only this same build ever reads it.
"""

import pickle
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from subpoint.assistant.transcript import Answer, Message, Notice, Step
from subpoint.library.records import restore
from subpoint.library.scenes import SceneRecord
from subpoint.scene.description import contents
from subpoint.tools.outcome import Outcome
from subpoint.views.page import Page, action, painter


@dataclass
class _RecoveryState:
    sent: dict[str, Hashable] = field(default_factory=dict)
    """This is the key of each part that the main thread holds, by the part's name."""
    offered: Outcome | None = None
    """Applying this brings back the scene that a dead worker had."""


def _parts(page: Page) -> Iterator[tuple[str, Hashable, Any]]:
    """Yield the name of each part of the copy, a key that changes with it, and its value."""
    chat, workbench = page.chat, page.workbench
    scene, view, offered = workbench.scene, workbench.view, page.state(_RecoveryState).offered
    # Until the operator has answered, or moved on, the old scene must survive another death.
    scenario_id, record = workbench.scenario_id, workbench.record
    if offered and not workbench.history.past:
        scene, view = offered.scene or scene, offered.view or view
        scenario_id, record = offered.scenario_id or "", offered.record
    yield "scene", scene.hash, SceneRecord(scene=scene)
    yield "view", view, view
    yield "record", (scenario_id, record and record.head), (scenario_id, record)
    yield "drafts", tuple(workbench.drafts.refused), workbench.drafts
    yield "settings", workbench.settings, workbench.settings
    yield from ((f"catalogue {key}", key, elements) for key, elements in scene.catalogues.items())
    for entry in chat.transcript.entries:
        is_settled = not (isinstance(entry, Answer) and entry.is_streaming)
        yield f"entry {entry.id}", is_settled and entry.revision, entry
        if isinstance(entry, Message) and entry.turn is not None:
            turn = chat.turns[entry.turn]
            is_running = chat.is_busy and turn is chat.turns[-1]
            state = len(turn.replies), len(turn.notes_seen), turn.is_withdrawn, is_running
            yield f"turn {entry.turn}", (entry.id, entry.revision, *state), turn


@painter
async def paint_recovery_copy(page: Page) -> None:
    """Send the main thread the parts of the recovery copy that changed, and None for those gone."""
    sent = page.state(_RecoveryState).sent
    now, changes = {}, dict[str, bytes | None]()
    for name, key, value in _parts(page):
        now[name] = key
        if name not in sent or sent[name] != key:
            changes[name] = pickle.dumps(value.model_dump_json() if name == "scene" else value)
    changes |= dict.fromkeys(sent.keys() - now.keys())
    page.state(_RecoveryState).sent = now
    if changes:
        page.screen.send("keep", changes)


@action
async def revive(page: Page, kept: dict[str, bytes], reason: str) -> None:
    """Restore the conversation after a restart, and offer the scene, which may have caused it."""
    values = {name: pickle.loads(data) for name, data in kept.items()}

    def all_of(kind: str) -> dict[str, Any]:
        return {name.split()[1]: v for name, v in values.items() if name.startswith(f"{kind} ")}

    chat, workbench = page.chat, page.workbench
    page.state(_RecoveryState).sent = dict.fromkeys(kept, ())
    workbench.settings = values.get("settings", workbench.settings)
    workbench.drafts = values.get("drafts", workbench.drafts)
    chat.turns = [turn for _, turn in sorted(all_of("turn").items(), key=lambda pair: int(pair[0]))]
    chat.call_ids = {c.id for turn in chat.turns for reply in turn.replies for c in reply.calls}
    for entry in sorted(all_of("entry").values(), key=lambda entry: entry.id):
        if isinstance(entry, Step) and entry.status in ("running", "waiting"):
            entry.status, entry.message = "failed", "Python stopped before this was done."
        elif isinstance(entry, Answer):
            entry.is_streaming = False
        elif isinstance(entry, Notice):
            entry.offers_scene = False
        chat.transcript.put_back(entry)
        if isinstance(entry, Step) and entry.result_id and entry.tool != "read_result":
            workbench.results.made_here.append(entry.result_id)
    notice = Notice(
        text=f"Python stopped ({reason}) and was restarted. Saved work is whole.", tone="bug"
    )
    if "scene" in values:
        scene = restore(SceneRecord, values["scene"], catalogues=all_of("catalogue")).scene
        scenario_id, record = values.get("record", ("", None))
        page.state(_RecoveryState).offered = Outcome(
            "The scene is back.",
            scene=scene,
            view=values["view"],
            scenario_id=scenario_id,
            record=record,
        )
        notice.text += f" The scene held {contents(scene)}."
        notice.offers_scene = True
    chat.transcript.add(notice)


@action
async def take_scene_back(page: Page, entry: int) -> None:
    """Restore the scene that recovery offered, and take the offer off its notice."""
    if offered := page.state(_RecoveryState).offered:
        page.state(_RecoveryState).offered = None
        await page.workbench.apply(offered)
        page.workbench.saved.names.setdefault(offered.scenario_id or "", "")
        await page.workbench.saved.follow(page.workbench.library)
    if notice := page.chat.transcript.find(Notice, entry):
        page.chat.transcript.update(notice, offers_scene=False)
