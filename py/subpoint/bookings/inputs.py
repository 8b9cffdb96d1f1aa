"""What a plan is made of, by hash, so as to say later what has changed since its commit."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable

from subpoint.core.values import Frozen
from subpoint.core.wording import listed
from subpoint.scene.scene import Scene

_WHAT_IF, _OUTAGE = "What-if", "Outage"


def _hash(models: Iterable[Frozen], *left_out: str) -> str:
    texts = (model.model_dump_json(exclude_defaults=True, exclude={*left_out}) for model in models)
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:12]


def plan_inputs(scene: Scene) -> dict[str, str]:
    """Return a hash of each input, by its kind and name, as in `Gateway: Troll`."""
    labels = scene.gateway_labels
    inputs = {
        f"Gateway: {labels[g.id]}": _hash([g], "preset", "injected", "rotator")
        for g in scene.gateways
    }
    for constellation in scene.constellations:
        if constellation.enabled:
            own = [p for p in scene.profiles if p.satellite_id in constellation.elements.index_of]
            inputs[f"Element sets: {constellation.name}"] = constellation.elements.content_hash[:12]
            inputs[f"Settings: {constellation.name}"] = _hash(
                [constellation, *own], "elements", "preset", "injected"
            )
    inputs |= {f"{_WHAT_IF}: {mutation.describe(labels)}": "" for mutation in scene.mutations}
    inputs |= {f"{_OUTAGE}: {outage.describe(labels)}": "" for outage in scene.outages}
    windows = defaultdict(list)
    committed = {contact.contact_id for contact in scene.committed.versions}
    for window in scene.windows:
        # A provider's confirmation of the plan is no change to it.
        if window.kind != "booked" or window.contact_id not in committed:
            windows[f"Antenna windows: {window.kind}"].append(window)
    return inputs | {key: _hash(own_windows) for key, own_windows in windows.items()}


def changes_since_commit(scene: Scene, now_s: float) -> list[str] | None:
    """Say in sentences how the planning inputs have changed since the plan was committed.

    Return None if there is no plan, or if version 1.0 committed it and so stored no inputs.
    """
    if not (scene.plan and scene.plan.inputs):
        return None
    then, now = dict(scene.plan.inputs), plan_inputs(scene)
    names = defaultdict(list)
    past = {f"{_OUTAGE}: {text}" for text in scene.describe_outages(-math.inf)}
    past -= {f"{_OUTAGE}: {text}" for text in scene.describe_outages(now_s)}
    for key in (key for key in then | now if key not in past):
        kind, _, name = key.partition(": ")
        verb = "added" if key not in then else "removed" if key not in now else "changed"
        # A constellation that comes or goes is named once, by its element sets.
        if then.get(key) != now.get(key) and (kind != "Settings" or verb == "changed"):
            names[kind, verb].append(name)
    return [
        f"{kind} {verb}: {text}."
        for (kind, verb), own in names.items()
        for text in (own if kind in (_WHAT_IF, _OUTAGE) else [listed(own, 8)])
    ]
