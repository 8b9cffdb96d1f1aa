"""Fills the numeric arguments: by the words beside each number, and then by its unit."""

import re
from datetime import timedelta
from typing import NamedTuple

from subpoint.core.units import converted, is_duration
from subpoint.language import weights
from subpoint.language.filling import Filling
from subpoint.language.mentions import Mention
from subpoint.language.words import Word, stems_of, words_matching
from subpoint.tools.schema import Field

_COUNTED = re.compile(r"(?<=\d)(?: random| more)? (?:sats?|satellites?|spacecraft)\b", re.I)
_PARTED = re.compile(r"[,;\0]| and ")
_AT_MOST = re.compile(r"\b(?:below|under|(?:less|lower|shorter) than|at most|up to) $", re.I)
_LEAVING_OUT = re.compile(
    r"\b(?:no\w*|\w+n'?t|never|ignor\w+|drop|skip|hide|exclud\w+|without|out|block\w*)\b", re.I
)
_DOWNWARDS = ("lower", "reduce", "decrease", "drop", "cut", "less", "shorten", "shorter", "down")
_UPWARDS = ("raise", "increase", "higher", "more", "extend", "lengthen", "longer", "up", "bump")


class _Pairing(NamedTuple):
    distance: float
    mention: Mention
    field: Field
    values: list[float]
    cue: list[Word]


def fill_numbers(filling: Filling) -> None:
    """Place the closest pair of a number and a field first, and so on while both are free."""
    fields = [field for field in filling.fields if field.is_numeric and field.control != "none"]
    others = [field for field in fields if field.name != "hours"]
    _fill_times_of_day(filling, others)
    pairings = [
        pairing
        for mention in filling.unplaced("number")
        # A length of time is the window's, which the filler of times reads with its start.
        for field in (others if mention.unit and not mention.is_change else fields)
        if (pairing := _pairing(filling, mention, field))
    ]
    for _, mention, field, values, cue in sorted(pairings, key=lambda pairing: pairing.distance):
        if mention in filling.unread and field.name not in filling.arguments:
            put_number(
                filling, field, [int(value) if value % 1 == 0 else value for value in values]
            )
            filling.cues.update(cue)
            filling.has_cued_number |= bool(cue)
            filling.units.add(field.unit if mention.unit else "")
            filling.use(mention)
    for field in fields:
        for phrase, value in field.named_values.items():
            if words := filling.said([phrase]):
                filling.arguments.setdefault(field.name, value)
                filling.cues.update(words)


def put_number(filling: Filling, field: Field, values: list[float]) -> None:
    """Set a field, turned round if a word such as "fewer" says so."""
    if negating := filling.said(field.negated_by):
        values = [100 - value if field.unit == "%" else -value for value in values]
        filling.cues.update(negating)
    filling.arguments[field.name] = values if field.kind == "list" else values[0]


def _fill_times_of_day(filling: Filling, fields: list[Field]) -> None:
    """Give a time to a field in hours that is named beside it, as in "LTAN 10:30"."""
    for mention in filling.unplaced("time"):
        for field in fields:
            if field.unit == "hours" and _nearest_cue(filling, field, mention)[1]:
                filling.arguments[field.name] = mention.value / timedelta(hours=1)
                filling.use(mention)
                break


def _fits(filling: Filling, mention: Mention, field: Field) -> bool:
    """Return whether the number is of a form that the field takes."""
    is_a_count = field.unit == "%" and _COUNTED.match(filling.clause.text, mention.end)
    is_an_amount = field.negated_by or field.unit or field.name.endswith("s")
    return not (
        (mention.value[1:] and field.kind != "list")
        or is_a_count
        or _asks_for_less(filling, mention, field)
        or mention.label not in field.label.lower()
        or (mention.is_ordinal and is_an_amount)
        or (field.name == "hours" and not filling.earlier)
    )


def _asks_for_less(filling: Filling, mention: Mention, field: Field) -> bool:
    """Tell whether a lower limit would give the opposite of "passes below 20 degrees"."""
    text, is_a_floor = filling.clause.text, field.name.startswith(("min_", "mask_"))
    is_a_ceiling = _AT_MOST.search(text, 0, mention.start) and not _LEAVING_OUT.search(text)
    return bool(is_a_floor and is_a_ceiling and filling.tool.reads)


def _pairing(filling: Filling, mention: Mention, field: Field) -> _Pairing | None:
    """Return how well a number suits a field, with its values in that unit, if it does."""
    given = [converted(n, mention.unit, field.unit) if mention.unit else n for n in mention.value]
    values = [value for value in given if value is not None]
    if len(values) < len(given) or not _fits(filling, mention, field):
        return None
    distance, cue = _nearest_cue(filling, field, mention)
    is_told_by_unit = mention.unit and (mention.is_change or not is_duration(mention.unit))
    was_given = field.name in filling.earlier
    is_left_over = (field.required or was_given) and not (mention.unit or mention.is_doubtful)
    if not (cue or mention.label or is_told_by_unit or is_left_over):
        return None
    if not (cue or field.required or mention.is_change or all(map(field.allows, values))):
        return None
    # "At 50%" is too low for an availability, which does not make it the overhead.
    is_a_bare_share = field.unit == "%" and not (cue or is_left_over)
    if is_a_bare_share and field != next(other for other in filling.fields if other.unit == "%"):
        return None
    if mention.is_change and not field.negated_by:
        present = _present(filling, field)
        down = filling.said(_DOWNWARDS)
        up = filling.said(_UPWARDS)
        if present is None or bool(down) == bool(up):
            return None
        values, cue = [present + (-values[0] if down else values[0])], [*cue, *down, *up]
    distance -= weights.NEARER_FOR_A_CUE_WORD * len(cue)
    # Of several that were given before, a bare number means the last.
    if was_given:
        distance -= weights.NEARER_IF_GIVEN_BEFORE + [*filling.earlier].index(field.name) / 10
    return _Pairing(distance, mention, field, values, cue)


def _present(filling: Filling, field: Field) -> float | None:
    """Return the value that "by 5 degrees" counts from: the earlier call's or the gateway's."""
    scene, label = filling.clause.scene, filling.arguments.get("gateway")
    gateways = scene.system.gateways() if filling.tool.group == "What-ifs" else scene.gateways
    own = [site for site in gateways if scene.gateway_labels[site.id] == label]
    value = filling.earlier.get(field.name, getattr(own[0], field.name, None) if own else None)
    return value if isinstance(value, int | float) else None


def _nearest_cue(filling: Filling, field: Field, mention: Mention) -> tuple[float, list[Word]]:
    """Return the field's phrase that stands nearest to a value, and how many characters away."""
    clause, phrases = filling.clause, (*field.synonyms, field.label)

    def distance(word: Word) -> float:
        """Count the characters between a word and the number, plus a penalty if they are parted."""
        between = clause.rest[min(word.end, mention.end) : max(word.start, mention.start)]
        # Another value or a comma between them parts the two.
        return len(between) + (weights.NEAR if _PARTED.search(between) else 0)

    stems = {stem for phrase in phrases for stem in stems_of(phrase)}
    near = [word for word in clause.words if word.stem in stems]
    near = sorted((word for word in near if distance(word) <= 2 * weights.NEAR), key=distance)
    cues = filter(None, (words_matching(phrase, near) for phrase in phrases))
    found = [(min(map(distance, cue)), cue) for cue in cues]
    reach = weights.NEAR * (2 if mention.unit or mention.is_change else 1)
    # A field that is named far from the number still comes before one that is not named at all.
    is_named = any(words_matching(phrase, clause.words) for phrase in phrases if " " in phrase)
    return min(
        (pair for pair in found if pair[0] <= reach),
        key=lambda pair: pair[0] - weights.NEARER_FOR_A_CUE_WORD * len(pair[1]),
        default=(weights.FAR - is_named, []),
    )
