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
    """Count the changes by kind, as in "5 kept, 2 shifted, 1 cancelled and 3 new"."""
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


def contact_columns(scene: Scene, contacts: Sequence[PriorContact]) -> list[table.Column]:
    """Make the columns of who, where and when, for contacts whose subjects may have left."""
    ids, labels = [contact.satellite_id for contact in contacts], scene.gateway_labels
    return [
        table.ids("satellite_id", "Number", ids),
        table.texts("satellite", "Satellite", [*map(scene.system.fleet.name_of, ids)]),
        table.texts("gateway", "Gateway", [labels.get(c.gateway, c.gateway) for c in contacts]),
        table.ids("antenna", "Antenna", [contact.antenna for contact in contacts]),
        table.times("start", "Start", [contact.start_s for contact in contacts]),
        table.times("end", "End", [contact.end_s for contact in contacts]),
    ]


def changes_table(scene: Scene, changes: Sequence[ContactChange]) -> table.Table:
    """Tabulate each contact's kind of change, with its former times and antenna if it has any."""
    now = [change.contact for change in changes]
    before = np.array(
        [(*c.before[:2], c.before.antenna) if c.before else (np.nan,) * 3 for c in changes],
        np.float64,
    ).reshape(-1, 3)
    columns = [
        table.texts("change", "Change", [change.kind for change in changes]),
        *contact_columns(scene, now),
        table.times("former_start", "Former start", before[:, 0]),
        table.times("former_end", "Former end", before[:, 1]),
        table.numbers("former_antenna", "Former antenna", before[:, 2], "", 0),
        table.texts("contact_id", "Contact", [prior.id for prior in now]),
    ]
    return table.Table("changes", "Changes", columns)
