"""The workflows that come with Subpoint (a few jobs, and one for each analysis), and look-up."""

from functools import cache

from subpoint.analysis.catalogue import ANALYSES
from subpoint.core.errors import DamagedError
from subpoint.library.artifact import kind_of_id
from subpoint.library.library import Library
from subpoint.library.workflow import Parameter, Workflow, WorkflowStep, parameter_for
from subpoint.scene.lookup import folded, unknown_name
from subpoint.tools.registry import TOOLS
from subpoint.tools.schema import Field, FieldKind

_START = Parameter(name="start", kind="time", default="now")
_HOURS = Parameter(name="hours", kind="number", default="")
"""The window's length. If it is empty, the analysis chooses a window that holds the what-ifs."""
_WINDOW = {"start": "$start", "hours": "$hours"}
_FIELD_KINDS: dict[str, FieldKind] = {"number": "number", "time": "time", "flag": "flag"}
_IN_JOBS = ("find_passes", "outage_impact", "site_gateways", "check_plan", "assess_conjunction")


def _template(
    name: str, description: str, parameters: list[Parameter], *steps: WorkflowStep
) -> Workflow:
    return Workflow(
        id=name.lower().replace(" ", "-").replace("'", ""),
        name=name,
        description=description,
        parameters=tuple(parameters),
        steps=steps,
        keeps_changes=any(step.tool == "commit_plan" for step in steps),
    )


@cache
def templates() -> list[Workflow]:
    jobs = [
        _template(
            "Daily pass brief",
            "Every pass of the day, with the load on each gateway.",
            [_START, _HOURS],
            WorkflowStep(tool="find_passes", arguments=dict(_WINDOW)),
            WorkflowStep(
                tool="draw_chart",
                arguments={
                    "result": "$1.id",
                    "kind": "histogram",
                    "x": "duration_s",
                    "title": "How long the passes are",
                },
            ),
        ),
        _template(
            "Outage drill",
            "Take a gateway down, measure what is lost, and bring it back.",
            [
                Parameter(name="gateway", kind="gateway"),
                _START,
                Parameter(name="outage_hours", kind="number", default=6),
                _HOURS,
            ],
            WorkflowStep(
                tool="gateway_outage",
                arguments={"gateway": "$gateway", "start": "$start", "hours": "$outage_hours"},
            ),
            WorkflowStep(tool="find_passes", arguments=dict(_WINDOW)),
            WorkflowStep(tool="remove_what_if", arguments={"id": "$1.mutation.id"}),
        ),
        _template(
            "Outage impact report",
            "What a gateway's outage costs the plan, and what re-planning wins back.",
            [
                Parameter(name="gateway", kind="gateway"),
                Parameter(name="down_from", kind="time", default="+2h"),
                Parameter(name="down_until", kind="time", default="+8h"),
                _START,
                _HOURS,
            ],
            WorkflowStep(
                tool="outage_impact",
                arguments={n: f"${n}" for n in ("gateway", "down_from", "down_until")} | _WINDOW,
            ),
        ),
        _template(
            "Service outage report",
            "What users lose while a gateway is down, and which gateways they depend on most.",
            [
                Parameter(name="gateway", kind="gateway"),
                _START,
                Parameter(name="hours", kind="number", default=6),
            ],
            WorkflowStep(tool="service", arguments={"gateway": "$gateway"} | _WINDOW),
            WorkflowStep(tool="resilience", arguments={"objective": "service"} | _WINDOW),
        ),
        _template(
            "Tomorrow's plan",
            "Plan around what is committed, commit the result to the live scene, and check gaps.",
            [_START, _HOURS],
            WorkflowStep(tool="plan_contacts", arguments=dict(_WINDOW)),
            WorkflowStep(tool="commit_plan", arguments={"result": "$1.id"}),
            WorkflowStep(tool="gaps_and_use", arguments=dict(_WINDOW)),
        ),
        _template(
            "Morning re-plan",
            "Take fresh elements, check and extend the committed plan, commit it to the live "
            "scene, and write the changes for the providers and the scenario for tomorrow.",
            [
                Parameter(name="elements", default=""),
                _START,
                Parameter(name="hours", kind="number", default=168),
                Parameter(name="format", default="csv"),
                Parameter(name="provider", default="all"),
            ],
            WorkflowStep(tool="update_fleet", arguments={"text": "$elements"}),
            WorkflowStep(tool="check_plan", arguments={"start": "$start"}),
            WorkflowStep(
                tool="plan_contacts",
                arguments={n: f"$2.summary.{n}" for n in ("satellites", "gateways")} | _WINDOW,
            ),
            WorkflowStep(tool="commit_plan", arguments={"result": "$3.id"}),
            WorkflowStep(
                tool="export_bookings",
                arguments={"format": "$format", "provider": "$provider", "changes_only": True},
            ),
            WorkflowStep(tool="export_scenario"),
        ),
        _template(
            "Siting report",
            "The best of the what-if gateways to build.",
            [Parameter(name="count", kind="number", default=3), _START, _HOURS],
            WorkflowStep(tool="site_gateways", arguments={"count": "$count"} | _WINDOW),
        ),
        _template(
            "Conjunction report",
            "The probability of collision from an event's conjunction messages.",
            [Parameter(name="text"), Parameter(name="hard_body_radius_m", kind="number")],
            WorkflowStep(
                tool="assess_conjunction",
                arguments={n: f"${n}" for n in ("text", "hard_body_radius_m")},
            ),
        ),
    ]
    return [*jobs, *(_for_analysis(name) for name in ANALYSES if name not in _IN_JOBS)]


def _for_analysis(name: str) -> Workflow:
    analysis = ANALYSES[name]
    required = [
        parameter_for(field.name, field.kind) for field in TOOLS[name].fields if field.required
    ]
    parameters = [*required, _START, _HOURS]
    return _template(
        f"{analysis.title} report",
        analysis.description.partition(". ")[0].rstrip(".") + ".",
        parameters,
        WorkflowStep(
            tool=name, arguments={parameter.name: f"${parameter.name}" for parameter in parameters}
        ),
    )


async def find_workflow(library: Library, typed: str) -> Workflow:
    """Find a workflow by name or id. A saved one comes before a template of the same name."""
    if kind_of_id(typed) == "workflow" or await library.named("workflow", typed):
        return await library.open(Workflow, typed)
    for template in templates():
        if folded(typed) in (template.id, folded(template.name)):
            return template
    saved = [entry.name for entry in (await library.listing("workflow")).entries]
    raise unknown_name("workflow", typed, [*saved, *(template.name for template in templates())])


async def all_workflows(library: Library) -> tuple[list[Workflow], list[str]]:
    """List the saved workflows and then the templates, and warn of any that cannot be opened."""
    entries, damaged = await library.listing("workflow")
    saved, warnings = [], [f"{damage.key}: {damage.reason}" for damage in damaged]
    for entry in entries:
        try:
            saved.append(await library.read(Workflow, entry.id))
        except DamagedError as error:
            warnings.append(str(error))
    return [*saved, *templates()], warnings


def field_of(parameter: Parameter, workflow: Workflow) -> Field:
    """Return a parameter's field, which is declared as the first argument that it fills is."""
    fields = (
        field
        for step in workflow.steps
        for field in (TOOLS[step.tool].fields if step.tool in TOOLS else ())
        if step.arguments.get(field.name) == f"${parameter.name}"
    )
    filled = next(fields, Field("", "text", required=False))
    label = parameter.name.replace("_", " ").capitalize()
    return Field(
        parameter.name,
        _FIELD_KINDS.get(parameter.kind, "text"),
        parameter.default is None,
        parameter.default,
        label=filled.label if filled.name == parameter.name else label,
        unit=filled.unit if filled.name == parameter.name else "",
        names=filled.names,
        needs=filled.needs,
        ends=filled.ends,
        control="file" if filled.control == "file" else None,
    )
