"""`check_plan`: whether the committed plan still works, with nothing moved."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import JsonValue

from subpoint.analysis.corrections import DRAGLESS_STATES, PROVIDERS_LIMITS
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.planning.changes import contact_columns
from subpoint.analysis.planning.parameters import PlanParameters, rest_of_the_plan
from subpoint.analysis.planning.problem import problem_of
from subpoint.analysis.planning.totals import shortfalls_table
from subpoint.analysis.study import Study
from subpoint.bookings.inputs import changes_since_commit
from subpoint.core.intervals import meets
from subpoint.core.times import iso, readable
from subpoint.core.wording import counted, figure
from subpoint.planning.model.carry_over import CarryOver, PriorContact, committed
from subpoint.planning.model.network import Contact, Network
from subpoint.planning.solvers.least_cost import LeastCost
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.bookings import CommittedPlan


async def _check_plan(study: Study, parameters: PlanParameters, runtime: Runtime) -> Findings:
    """Report the committed contacts and needs that are now at risk, without moving any contact."""
    plan, network = study.scene.plan, Network(study, dict(parameters))
    priors, working, warnings = committed(network), list[Contact](), []
    if priors and len(study.fleet) and study.gateways:
        carry_over = CarryOver(await problem_of(study, parameters, runtime.progress))
        carry_over.hold_locks()
        carry_over.keep_in_place(priors, network.start_s)
        working, warnings = carry_over.schedule.contacts, carry_over.warnings
    at_risk = _at_risk(study, priors, working)
    needs = _needs_at_risk(network, working) if plan else None
    changes = changes_since_commit(study.scene, study.start_s)
    lost_min = at_risk.column("lost_s").values.sum() / 60
    figures = [
        Figure.of("contacts", "Contacts to come", len(priors)),
        Figure.of("at_risk", "At risk", len(at_risk)),
        Figure.of("lost_min", "Time at risk", lost_min, "min", 1),
    ]
    if needs is not None:
        short_min = needs.column("shortfall_min").values.sum()
        figures += [
            Figure.of("needs_at_risk", "Needs at risk", len(needs)),
            Figure.of("shortfall_min", "Shortfall", short_min, "min", 1),
        ]
    ages_days = study.fleet.ages_days(study.start_s)
    ages_days = np.abs(ages_days[~np.isnan(ages_days)])
    if len(ages_days):
        figures.append(
            Figure.of("element_age_days", "Elements' age", np.median(ages_days), "days", 1)
        )
    details: dict[str, JsonValue] = {
        "changes_since_commit": None if changes is None else [*changes],
        "oldest_elements_days": round(float(ages_days.max()), 1) if len(ages_days) else None,
        "satellites": [*(parameters.satellites or ())],
        "gateways": [*(parameters.gateways or ())],
    }
    if plan and plan.commits:
        details |= {"commit": plan.number, "committed": iso(plan.commits[-1].time_s)}
    return Findings(
        headline=_headline(study, plan, len(priors), at_risk, needs),
        figures=figures,
        tables=[at_risk, *([] if needs is None else [needs])],
        insights=list(_insights(plan, changes, needs)) if plan else [],
        warnings=[*warnings, *(study.failure_warnings() if len(study.fleet) else ())],
        details=details,
    )


def _at_risk(study: Study, priors: list[PriorContact], working: list[Contact]) -> table.Table:
    """Tabulate the contacts that lose time, also to a lock or a provider's booking."""
    left_s = {contact.id: contact.end_s - contact.start_s for contact in working}
    hit = [prior for prior in priors if left_s.get(prior.id, 0) < prior.end_s - prior.start_s]
    lost_s = [prior.end_s - prior.start_s - left_s.get(prior.id, 0) for prior in hit]
    columns = [
        *contact_columns(study.scene, hit),
        table.numbers("lost_s", "Lost", lost_s, "s", 0),
        table.texts("cause", "Cause", [_cause(study, prior) for prior in hit]),
        table.texts("contact_id", "Contact", [prior.id for prior in hit]),
    ]
    return table.Table("at_risk", "Contacts at risk", columns)


def _cause(study: Study, contact: PriorContact) -> str:
    """Say why a committed contact can no longer be flown as it was booked."""
    scene, system = study.scene, study.scene.system
    if contact.gateway not in scene.gateway_labels:
        return "The gateway has left the scene"
    if contact.gateway not in scene.working_gateway_ids:
        return "The gateway is switched off"
    if contact.satellite_id not in system.fleet.index_of:
        return "The satellite is gone or switched off"
    causes = {
        "The antenna is down": system.antenna_downtime(contact.gateway, contact.antenna),
        "The satellite is down": system.satellite_downtime.get(contact.satellite_id, ()),
        "The antenna is busy, or the pass is barred": [
            window.span_s
            for window in scene.windows
            if window.gateway == contact.gateway
            and window.kind in ("busy", "barred")
            and window.antenna in (None, contact.antenna)
            and window.satellite_id in (None, contact.satellite_id)
        ],
    }
    for cause, spans in causes.items():
        if meets(spans, contact.start_s, contact.end_s):
            return cause
    return "The pass has moved, or a mask or rule has changed"


def _needs_at_risk(network: Network, working: Sequence[Contact]) -> table.Table | None:
    """Return the needs that the working contacts leave unmet, or None if none is stated."""
    if not any(network.daily_needs_min):
        return None
    unmet = shortfalls_table(LeastCost(network), working)
    columns = [column for column in unmet.columns if column.name != "need_min"]
    return table.Table("needs", "Needs at risk", columns).sorted_by("day", "-shortfall_min")


def _headline(
    study: Study,
    plan: CommittedPlan | None,
    contacts: int,
    at_risk: table.Table,
    needs: table.Table | None,
) -> str:
    if not plan:
        return "No plan is committed, so there is nothing to check."
    lost = [
        contact for contact in plan.contacts if contact.is_lost and contact.marked_in == plan.number
    ]
    until = f"{counted(contacts, 'committed contact')} until {readable(study.end_s)}"
    if not contacts:
        finding = f"No committed contact lies between {readable(study.start_s)} and "
        finding += readable(study.end_s)
    elif len(at_risk):
        minutes = figure(at_risk.column("lost_s").values.sum() / 60, 1)
        finding = f"{len(at_risk):,} of {until} would lose {minutes} minutes"
    elif needs or lost:
        finding = f"The {until} still work{'s' * (contacts == 1)}"
    else:
        finding = f"Nothing is at risk among the {until}"
    if lost:
        minutes = figure(sum(contact.end_s - contact.start_s for contact in lost) / 60, 1)
        finding += ". Failed or refused since the commit: "
        finding += f"{counted(len(lost), 'contact')}, of {minutes} minutes"
    if needs:
        minutes = figure(needs.column("shortfall_min").values.sum(), 1)
        finding += f". {counted(len(needs), 'daily need')} would not be met, by {minutes} minutes"
    return f"{finding}."


def _insights(
    plan: CommittedPlan, changes: list[str] | None, needs: table.Table | None
) -> Iterator[Insight]:
    if changes is None:
        text = "Version 1.0 committed this plan, and stored neither its time nor its inputs."
    else:
        text = f"Commit {plan.number} was made at {readable(plan.commits[-1].time_s)}. "
        text += " ".join(changes) or "Nothing in the scene has changed since."
    yield Insight(title="Since the commit", text=text, tone="caution" if changes else "note")
    if needs is None:
        text = "No satellite states a daily need, and the plan is not one of least cost."
        yield Insight(title="Needs were not checked", text=text)


CHECK_PLAN = Analysis(
    name="check_plan",
    listed_under="plan_contacts",
    title="Plan check",
    description=(
        "Check the rest of the committed plan against the scene as it is now, moving nothing. "
        "Gives what changed since the commit, and the contacts and daily needs at risk."
    ),
    caption="Check the committed plan",
    synonyms=(
        "check plan, check schedule, plan status, plan still, schedule still, at risk, "
        "since commit, morning check, validate plan, plan health, how old plan, check committed"
    ),
    examples=("Does the committed plan still work?", "Which needs are at risk?"),
    pins={},
    window_covers="nothing",
    parameters=PlanParameters,
    run=_check_plan,
    is_operational=True,
    defaults=rest_of_the_plan,
    corrections=(DRAGLESS_STATES, PROVIDERS_LIMITS),
)
