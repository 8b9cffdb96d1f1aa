"""The outlines from which a report can start, and the section in which each result belongs."""

from typing import Literal, NamedTuple

from subpoint.library.report import Report

Template = Literal["design_review", "outage", "daily_brief"]


class OutlineSection(NamedTuple):
    heading: str
    prompt: str
    """What the author should write here. The editor shows it, and no export does."""
    tools: str = ""
    """The analyses whose results belong here, between spaces. A star takes all the others."""


OUTLINES: dict[Template, tuple[OutlineSection, ...]] = {
    "design_review": (
        OutlineSection("", "What is being reviewed, and what should the board decide?"),
        OutlineSection(
            "Orbit and lifetime",
            "Why this orbit, and how does the mission end?",
            "find_eclipses power_budget orbit_lifetime compare_orbits close_approaches "
            "launch_timeline",
        ),
        OutlineSection(
            "Coverage and service",
            "Who or what is reached, and how often?",
            "coverage revisit plan_imaging service latency",
        ),
        OutlineSection(
            "Ground segment",
            "Which sites are assumed, and what if one of them fails?",
            "find_passes plan_contacts gaps_and_use resilience site_gateways outage_impact",
        ),
        OutlineSection(
            "Links and data",
            "Does the link close, and does the data come down in time?",
            "link_budget track_pass sun_outages data_budget data_delivery",
        ),
        OutlineSection("Trades and further studies", "Which alternatives were weighed?", "*"),
        OutlineSection("Risks and actions", "What is still open, who takes it, and by when?"),
    ),
    "outage": (
        OutlineSection("", "What is down, from when to when, and why?"),
        OutlineSection("The impact", "Who feels it most, and what can be won back?", "*"),
        OutlineSection(
            "The contact plan",
            "What does the new plan change, and at what cost?",
            "plan_contacts check_plan gaps_and_use",
        ),
        OutlineSection(
            "What else could fail", "What is now without a spare?", "resilience site_gateways"
        ),
        OutlineSection("Actions", "Who tells the providers and the customers, and by when?"),
    ),
    "daily_brief": (
        OutlineSection("", "What must the shift know first?"),
        OutlineSection(
            "Contacts",
            "What is unusual in today's plan?",
            "plan_contacts find_passes gaps_and_use track_pass launch_timeline",
        ),
        OutlineSection(
            "Risks",
            "Which outages, conjunctions or contacts need watching?",
            "check_plan outage_impact sun_outages resilience close_approaches assess_conjunction",
        ),
        OutlineSection("Fleet and data", "Is any recorder or battery near its limit?", "*"),
        OutlineSection("Hand-over", "What is left for the next shift?"),
    ),
}


def with_outline(report: Report, template: Template, purpose: str, model: str) -> Report:
    """Add a template's headings to a report, each with an empty text that has its prompt."""
    for section in OUTLINES[template]:
        if section.heading:
            report = report.with_block(
                kind="heading", text=section.heading, takes=section.tools.split()
            )
        own = {"text": purpose, "model": model} if purpose and not section.heading else {}
        report = report.with_block(kind="text", prompt=section.prompt, **own)
    return report


def place_for(report: Report, tool: str) -> int | None:
    """Return the position at the end of the section that takes a tool's results, if one does."""
    starts = [at for at, block in enumerate(report.blocks) if block.kind == "heading"]
    for wanted in (tool, "*"):
        for start, end in zip(starts, [*starts[1:], len(report.blocks)], strict=False):
            if wanted in (report.blocks[start].takes or ()):
                return end
    return None
