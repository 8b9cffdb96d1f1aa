"""What a trial burn does to a satellite's passes, and to the committed plan."""

from dataclasses import replace

import numpy as np

from subpoint.analysis.conjunction.trial_burn import TrialBurn
from subpoint.analysis.declaration import Runtime
from subpoint.analysis.phrases import window_text
from subpoint.analysis.planning.check import CHECK_PLAN
from subpoint.analysis.planning.parameters import PlanParameters, rest_of_the_plan
from subpoint.analysis.study import Study
from subpoint.core.errors import InputError, Offer
from subpoint.core.times import from_unix, iso
from subpoint.core.wording import counted, figure, shortened
from subpoint.formats.orbits.cdm import ConjunctionObject
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.passes import search_passes
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene import edits
from subpoint.scene.mutations import Burn
from subpoint.scene.scene import Scene

_TITLE = "Contacts after the burn"


async def effect_on_contacts(
    study: Study, first: ConjunctionObject, trial: TrialBurn, runtime: Runtime
) -> Findings:
    """Find how a trial burn moves the satellite's passes and contacts, without keeping it.

    The findings are part of the assessment's, and have no headline.
    """
    ids = study.satellite_ids or [n for n in study.fleet.index_of if str(n) == first.designator]
    if len(ids) > 1:
        raise InputError("satellites: name the one that is the message's first object.")
    if not ids:
        return _unknown(
            f"{shortened(first.name)} is not in the scene under its number. Import its orbit, or "
            "name it in satellites."
        )
    before = replace(study, satellite_ids=frozenset(ids))
    name = before.fleet.names[0]
    if not np.isfinite(before.motion.positions_teme_km([trial.time_s])).all():
        return _unknown(f"The scene has no orbit for {shortened(name)} at the burn's time.")
    radial_m_s, along_track_m_s, cross_track_m_s = trial.rtn_m_s.tolist()
    burn = Burn(
        satellite_ids=tuple(ids),
        label=name,
        time=from_unix(trial.time_s),
        radial_m_s=radial_m_s,
        along_track_m_s=along_track_m_s,
        cross_track_m_s=cross_track_m_s,
    )
    after = before.on(edits.add_mutation(study.scene, burn))
    old = await search_passes(
        before.motion, before.sites, *study.window_s, runtime.progress.part(0, 0.1)
    )
    new = await search_passes(
        after.motion, after.sites, *study.window_s, runtime.progress.part(0.1, 0.2)
    )
    moved = _moved_passes(before, old, new)
    shifts_s = np.abs([moved.column(key).values for key in ("aos_shift_s", "los_shift_s")])
    most_s, lost = np.nanmax(shifts_s, initial=0), int(np.isnan(shifts_s[0]).sum())
    text = (
        f"In {window_text(study)}, {shortened(name)} has {counted(len(old), 'pass')}, which "
        f"move by {figure(most_s, 1)} s at most" + (f"; {lost:,} would be lost. " if lost else ". ")
    )
    figures, tables = [Figure.of("burn_pass_shift_s", "Passes move by", most_s, "s", 1)], [moved]
    if study.scene.plan:
        hit = await _contacts_hit(study.scene, after.scene, trial.time_s, runtime)
        lost_s = hit.column("lost_s").values.sum()
        figures.append(Figure.of("burn_contacts_at_risk", "Contacts at risk", len(hit)))
        tables.append(hit)
        text += (
            f"{counted(len(hit), 'committed contact')} would lose {figure(lost_s)} s in all."
            if len(hit)
            else "It puts no committed contact at risk."
        )
        text += f" A booking may overrun its pass by {PlanParameters().tolerance_s:g} s and stand."
    else:
        text += "No plan is committed."
    arguments = burn.model_dump(mode="json", exclude={"id", "kind", "label", "satellite_ids"})
    arguments |= {"satellite": str(*ids), "time": iso(trial.time_s)}
    offer = Offer("Add the burn as a what-if", "add_burn", arguments)
    return Findings(
        "",
        figures,
        tables,
        insights=[Insight(title=_TITLE, text=text)],
        warnings=after.failure_warnings(),
        details={"offers": [offer.as_json()]},
    )


def _unknown(cause: str) -> Findings:
    """Return findings that only warn why the burn's effect on contacts is not known."""
    return Findings("", [], [], warnings=[f"The burn's effect on contacts is not known. {cause}"])


def _moved_passes(study: Study, old: Passes, new: Passes) -> table.Table:
    """Tabulate each pass's shift. One that overlaps no pass after the burn is lost."""
    shifts_s = np.full((len(old), 2), np.nan)
    for row in range(len(old)):
        is_same = (new.site == old.site[row]) & (new.aos_s < old.los_s[row])
        if len(same := np.flatnonzero(is_same & (new.los_s > old.aos_s[row]))):
            shifts_s[row] = new.aos_s[same].min(), new.los_s[same].max()
    columns = [
        table.categories("gateway", "Gateway", old.site, study.gateway_labels),
        table.times("aos", "AOS", old.aos_s, 1),
        table.times("los", "LOS", old.los_s, 1),
        table.numbers("aos_shift_s", "AOS later by", shifts_s[:, 0] - old.aos_s, "s", 1),
        table.numbers("los_shift_s", "LOS later by", shifts_s[:, 1] - old.los_s, "s", 1),
    ]
    return table.Table("passes", "Passes that move", columns).sorted_by("aos", "gateway")


async def _contacts_hit(
    before: Scene, after: Scene, time_s: float, runtime: Runtime
) -> table.Table:
    """Tabulate the contacts that the plan check finds at risk because of the burn alone."""
    given = {"start": from_unix(time_s)}
    given |= rest_of_the_plan(before, given, given["start"])
    old = (await CHECK_PLAN.apply(before, runtime.part(0.2, 0.6), **given)).tables[0]
    new = (await CHECK_PLAN.apply(after, runtime.part(0.6, 1), **given)).tables[0]
    lost_s = dict(zip(old.column("contact_id").cells(), old.column("lost_s").values, strict=True))
    more_s = new.column("lost_s").values - [
        lost_s.get(n, 0) for n in new.column("contact_id").cells()
    ]
    columns = [
        replace(column, values=more_s) if column.name == "lost_s" else column
        for column in new.columns
    ]
    return replace(new, columns=columns).take(more_s > 0)
