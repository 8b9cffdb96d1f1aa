"""How one plan differs from the one before it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import exact_sum
from subpoint.planning.model.carry_over import PriorContact
from subpoint.planning.model.notice import fees_to_cancel
from subpoint.results import table
from subpoint.results.findings import Figure
from subpoint.scene.scene import Scene

KINDS = ("cancelled", "shifted", "new", "kept")


class ContactChange(NamedTuple):
    kind: str
    contact: PriorContact
    """This is the contact as it is now, or as it was if it is cancelled."""
    before: PriorContact | None


def changes_between(
    old: Sequence[PriorContact], new: Sequence[PriorContact]
) -> list[ContactChange]:
    """List the changes by kind and then by start. A change of antenna or band is a shift too."""
    priors = {prior.id: prior for prior in old}
    changes = []
    for contact in new:
        before = priors.pop(contact.id, None)
        kind = "new" if before is None else "kept" if before == contact else "shifted"
        changes.append(ContactChange(kind, contact, before))
    changes += [ContactChange("cancelled", prior, prior) for prior in priors.values()]
    return sorted(changes, key=lambda change: (KINDS.index(change.kind), change.contact))


def counts(changes: Sequence[ContactChange]) -> Counter[str]:
    return Counter(change.kind for change in changes)


def in_words(changes: Sequence[ContactChange]) -> str:
    count = counts(changes)
    return (
        f"{count['kept']:,} kept, {count['shifted']:,} shifted, {count['cancelled']:,} cancelled "
        f"and {count['new']:,} new"
    )


def change_figures(changes: Sequence[ContactChange]) -> list[Figure]:
    count = counts(changes)
    return [Figure.of(kind, kind.capitalize(), count[kind]) for kind in ("kept", *KINDS[:3])]


def cancelling_fees(scene: Scene, changes: Sequence[ContactChange], told_s: float) -> float:
    cancelled = [change.contact for change in changes if change.kind == "cancelled"]
    return exact_sum(fees_to_cancel(scene, cancelled, told_s))


def changes_table(scene: Scene, changes: Sequence[ContactChange]) -> table.Table:
    fleet, labels = scene.system.fleet, scene.gateway_labels
    now = [change.contact for change in changes]
    names = [fleet.name_of(prior.satellite_id) for prior in now]
    before = np.array(
        [(*c.before[:2], c.before.antenna) if c.before else (np.nan,) * 3 for c in changes],
        np.float64,
    ).reshape(-1, 3)
    columns = [
        table.texts("change", "Change", [change.kind for change in changes]),
        table.ids("satellite_id", "Number", [prior.satellite_id for prior in now]),
        table.texts("satellite", "Satellite", names),
        table.texts(
            "gateway", "Gateway", [labels.get(prior.gateway, prior.gateway) for prior in now]
        ),
        table.ids("antenna", "Antenna", [prior.antenna for prior in now]),
        table.times("start", "Start", [prior.start_s for prior in now]),
        table.times("end", "End", [prior.end_s for prior in now]),
        table.times("former_start", "Former start", before[:, 0]),
        table.times("former_end", "Former end", before[:, 1]),
        table.numbers("former_antenna", "Former antenna", before[:, 2], "", 0),
        table.texts("contact_id", "Contact", [prior.id for prior in now]),
    ]
    return table.Table("changes", "Changes", columns)
