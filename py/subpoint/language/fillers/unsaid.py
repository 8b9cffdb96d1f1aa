"""Fills what a clause leaves open: from the pins, the latest saved work, or a stand-in."""

from subpoint.language.fillers.numbers import put_number
from subpoint.language.filling import Filling
from subpoint.language.subjects import points_at_something
from subpoint.tools.pins import pins_for
from subpoint.tools.schema import Field


def fill_unsaid(filling: Filling) -> None:
    """Fill each open field for which the context has a value."""
    clause, tool = filling.clause, filling.tool
    points = points_at_something(clause.rest)
    # A pin never makes a change by itself: the request must point at it, as in "take it down".
    subjects = clause.pins if points or not tool.edits else ()
    said = dict(filling.arguments)
    if points or filling.unplaced("day", "time", "offset", "number"):
        # The times are read after the pins, since some need a subject.
        said |= {field.name: None for field in filling.open("time") if field.needs}
    for field in [field for field in filling.fields if field.name not in filling.arguments]:
        pins = pins_for(tool, field, subjects, said, clause.scene)
        for pin in pins if field.kind == "list" else pins[:1]:
            name = pin.name_in(clause.scene) or ""
            filling.put(field, pin.id if pin.kind == "satellite" else name, name)
            filling.remarks.append(f"pinned or selected: {name}")
            filling.cues.update(filling.said(field.synonyms))
        if field.name not in filling.earlier:
            _fill_latest(filling, field)
            _fill_stand_in(filling, field)


def _fill_latest(filling: Filling, field: Field) -> None:
    """Fill an argument that names saved work with the latest of its kind, and remark on it.

    A scenario or a workflow is never assumed.
    """
    latest, kinds = filling.clause.latest, [str(field.names)]
    if field.names == "artifact":
        kinds = [kind for kind in latest if filling.said([kind])]
    if not kinds or kinds[0] in ("scenario", "workflow") or kinds[0] not in latest:
        return
    if field.required or field.kind == "list" or filling.said(kinds):
        entry = latest[kinds[0]]
        filling.put(field, entry.id, entry.name)
        filling.cues.update(filling.said(kinds))
        filling.remarks.append(f"the latest {kinds[0]}: {entry.name}")


def _fill_stand_in(filling: Filling, field: Field) -> None:
    """Give an unfilled argument its stand-in value, if it has one, and remark on it."""
    if field.stand_in is None or field.name in filling.arguments:
        return
    if field.is_numeric:
        put_number(filling, field, [field.stand_in])
    else:
        filling.arguments[field.name] = field.stand_in
    filling.remarks.append(f"no {field.label.lower()} was given: {filling.arguments[field.name]}")
