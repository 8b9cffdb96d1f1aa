"""Fills the arguments that take coordinates, cities and countries."""

import re

from subpoint.language.filling import Filling
from subpoint.language.mentions import Mention
from subpoint.tools.schema import Field

_FOR_ALL = {"place": r"\btargets\b", "target": r"\b(all|every)\b"}


def fill_region(filling: Filling) -> None:
    """Give the countries to a field that takes a region."""
    for field in [field for field in filling.fields if field.names == "region"]:
        for mention in filling.unplaced("unknown", "name"):
            if mention.place and mention.place.country and not mention.excluded_by:
                filling.unread.remove(mention)
                _add_line(filling, field, mention.place.country, mention.place.reading)


def fill_all_targets(filling: Filling) -> None:
    """Give "the targets" to a list of places or of targets that names none."""
    for field in filling.open("list") if filling.clause.scene.targets else ():
        if field.names in _FOR_ALL and re.search(_FOR_ALL[field.names], filling.clause.rest, re.I):
            filling.put(field, "targets" if field.names == "place" else "all")
            filling.cues.update(filling.said(("target",)))
            return


def fill_points(filling: Filling) -> None:
    """Give coordinates to a latitude and a longitude, or else to a list of places."""
    places = [field for field in filling.fields if field.names == "place"]
    for mention in filling.unplaced("point"):
        lat_deg, lon_deg = mention.value
        if {"lat_deg", "lon_deg"} <= {field.name for field in filling.open("number")}:
            filling.arguments |= {"lat_deg": lat_deg, "lon_deg": lon_deg}
            filling.use(mention)
        elif places:
            unknown = filling.unplaced("unknown")
            before = [name for name in unknown if 0 < mention.start - name.end < 6]
            label = before[0].typed if before else "Point"
            filling.put(places[0], f"{label} {lat_deg:g} {lon_deg:g}")
            filling.use(mention, *before)


def fill_places(filling: Filling) -> None:
    """Give each city to the first field that takes one."""
    # In "rename Troll to Oslo", Oslo is only a name.
    free = [field for field in filling.open("text") if not (field.names or field.stand_in)]
    if any(filling.said(field.synonyms) for field in free) or "lat_deg" in filling.arguments:
        return
    for mention in filling.unplaced("unknown"):
        if not mention.excluded_by and any(_takes(filling, to, mention) for to in filling.fields):
            filling.use(mention)


def _takes(filling: Filling, field: Field, mention: Mention) -> bool:
    """Put a place into a field if it fits there, and return whether it did."""
    place = mention.place
    value = place and (place.city or (place.country if field.names == "city" else ""))
    if not (place and value):
        return False
    if field.names == "sites":
        _add_line(filling, field, value, place.reading)
        return True
    is_full = field.kind != "list" and field.name in filling.arguments
    if field.names not in ("place", "city") or is_full:
        return False
    filling.put(field, value)
    filling.remarks += filter(None, [place.reading])
    # What is made at a place takes its name, unless it was given one.
    if filling.unplaced("title", "unknown") == [mention]:
        names = [text.name for text in filling.open("text") if text.stand_in]
        filling.arguments |= dict.fromkeys(names, mention.typed.partition(",")[0])
    return True


def _add_line(filling: Filling, field: Field, line: str, reading: str) -> None:
    """Append a place to the text of a field, and note how its name was read."""
    lines = (filling.arguments.get(field.name), line)
    filling.arguments[field.name] = "; ".join(filter(None, lines))
    filling.remarks += filter(None, [reading])
