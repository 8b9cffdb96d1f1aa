"""One analysis on two scenes, side by side."""

import math

from subpoint.core.wording import counted, shortened
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.results.scales import on_shared_scales
from subpoint.results.table import Table, numbers, texts
from subpoint.scene.description import differences
from subpoint.scene.scene import Scene

CORRECTIONS = (
    "Changes are computed before rounding, and both sides of a link budget follow one pass.",
)


def compare(
    labels: tuple[str, str], scenes: tuple[Scene, Scene], found: tuple[Findings, Findings]
) -> Findings:
    """Set the findings on two scenes side by side, with what differs between the scenes."""
    first_label, second_label = (shortened(label, 40) for label in labels)
    # Fixed decimals would show a small probability as zero.
    first_figures = {figure.key: figure for figure in found[0].figures if not figure.is_scientific}
    pairs = [(first_figures[new.key], new) for new in found[1].figures if new.key in first_figures]
    old_values = [math.nan if old.exact is None else old.exact for old, _ in pairs]
    new_values = [math.nan if new.exact is None else new.exact for _, new in pairs]
    changes = [new - old for old, new in zip(old_values, new_values, strict=True)]
    percents = [
        100 * c / abs(o) if o else math.nan for o, c in zip(old_values, changes, strict=True)
    ]
    decimals = max((new.decimals for _, new in pairs), default=0)
    # The sides are shown as their cards publish them, and only the changes are exact.
    shown = [
        [math.nan if key_figure.value is None else key_figure.value for key_figure in side]
        for side in zip(*pairs, strict=True)
    ] or [[], []]
    deltas = Table(
        "deltas",
        "Side by side",
        [
            texts("figure", "Figure", [new.label for _, new in pairs]),
            texts("unit", "Unit", [new.unit for _, new in pairs]),
            numbers("first", first_label, shown[0], "", decimals),
            numbers("second", second_label, shown[1], "", decimals),
            numbers("change", "Change", changes, "", decimals),
            numbers("change_percent", "Change", percents, "%", 2),
        ],
    )
    differing = differences(*scenes)
    titles = (("what", "What"), ("first", first_label), ("second", second_label))
    scene_table = Table(
        "differences",
        "What differs in the scenes",
        [texts(*title, [row[at] for row in differing]) for at, title in enumerate(titles)],
    )
    moved = [(old, new) for old, new in pairs if old.value != new.value]
    effect = "no key number changes"
    if moved:
        old, new = moved[0]
        effect = f"“{new.label}” goes from {old.text} to {new.text} {new.unit}".rstrip()
    sides = [*zip((first_label, second_label), found, strict=True)]
    charts = [
        c.replace(title=f"{label}: {c.title}") for label, side in sides for c in side.charts[:1]
    ]
    return Findings(
        headline=f"From {first_label} to {second_label}, {effect}; the scenes differ in "
        f"{counted(len(differing), 'way')}.",
        figures=[
            Figure.of(f"{new.key}_change", f"{new.label}, change", change, new.unit, new.decimals)
            for (_, new), change in zip(pairs, changes, strict=True)
            if not math.isnan(change)
        ],
        tables=[deltas, scene_table],
        charts=on_shared_scales(charts),
        insights=[Insight(title=label, text=side.headline) for label, side in sides],
        warnings=list(dict.fromkeys([*found[0].warnings, *found[1].warnings])),
    )
