"""The workflows that come with Subpoint (a few jobs, and one for each analysis), and look-up."""

from functools import cache

from pydantic import JsonValue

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


def _step(tool: str, /, **arguments: JsonValue) -> WorkflowStep:
    return WorkflowStep(tool=tool, arguments=arguments)


def _given(*names: str) -> dict[str, str]:
    """Return arguments that each take the workflow's parameter of the same name."""
    return {name: f"${name}" for name in names}


def _template(
    name: str, description: str, parameters: list[Parameter], *steps: WorkflowStep
) -> Workflow:
    """Make a built-in workflow, whose id comes from its name."""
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
    """Return the built-in workflows: the common jobs, and a report for each other analysis."""
    jobs = [
        _template(
            "Daily pass brief",
            "Every pass of the day, with the load on each gateway.",
            [_START, _HOURS],
            _step("find_passes", **_WINDOW),
            _step(
                "draw_chart",
                result="$1.id",
                kind="histogram",
                x="duration_s",
                title="How long the passes are",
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
            _step("gateway_outage", gateway="$gateway", start="$start", hours="$outage_hours"),
            _step("find_passes", **_WINDOW),
            _step("remove_what_if", id="$1.mutation.id"),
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
            _step("outage_impact", **_given("gateway", "down_from", "down_until"), **_WINDOW),
        ),
        _template(
            "Service outage report",
            "What users lose while a gateway is down, and which gateways they depend on most.",
            [
                Parameter(name="gateway", kind="gateway"),
                _START,
                Parameter(name="hours", kind="number", default=6),
            ],
            _step("service", gateway="$gateway", **_WINDOW),
            _step("resilience", objective="service", **_WINDOW),
        ),
        _template(
            "Tomorrow's plan",
            "Plan around what is committed, commit the result to the live scene, and check gaps.",
            [_START, _HOURS],
            _step("plan_contacts", **_WINDOW),
            _step("commit_plan", result="$1.id"),
            _step("gaps_and_use", **_WINDOW),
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
            _step("update_fleet", text="$elements"),
            _step("check_plan", start="$start"),
            _step(
                "plan_contacts",
                satellites="$2.summary.satellites",
                gateways="$2.summary.gateways",
                **_WINDOW,
            ),
            _step("commit_plan", result="$3.id"),
            _step("export_bookings", **_given("format", "provider"), changes_only=True),
            _step("export_scenario"),
        ),
        _template(
            "Siting report",
            "The best of the what-if gateways to build.",
            [Parameter(name="count", kind="number", default=3), _START, _HOURS],
            _step("site_gateways", count="$count", **_WINDOW),
        ),
        _template(
            "Conjunction report",
            "The probability of collision from an event's conjunction messages.",
            [Parameter(name="text"), Parameter(name="hard_body_radius_m", kind="number")],
            _step("assess_conjunction", **_given("text", "hard_body_radius_m")),
        ),
    ]
    return [*jobs, *(_for_analysis(name) for name in ANALYSES if name not in _IN_JOBS)]


def _for_analysis(name: str) -> Workflow:
    """Return the workflow template that makes a report of one analysis."""
    analysis = ANALYSES[name]
    required = [
        parameter_for(field.name, field.kind) for field in TOOLS[name].fields if field.required
    ]
    parameters = [*required, _START, _HOURS]
    step = _step(name, **_given(*(parameter.name for parameter in parameters)))
    about = analysis.description.partition(". ")[0].rstrip(".") + "."
    return _template(f"{analysis.title} report", about, parameters, step)


def template_named(typed: str) -> Workflow | None:
    """Return the built-in workflow that has this id or name, if there is one."""
    return next((own for own in templates() if folded(typed) in (own.id, folded(own.name))), None)


async def find_workflow(library: Library, typed: str) -> Workflow:
    """Find a workflow by name or id. A saved one comes before a template of the same name."""
    if kind_of_id(typed) == "workflow" or await library.named("workflow", typed):
        return await library.open(Workflow, typed)
    if template := template_named(typed):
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
