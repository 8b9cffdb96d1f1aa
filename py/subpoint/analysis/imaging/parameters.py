"""The arguments of the analyses that plan images."""

from subpoint.analysis.planning.parameters import OBJECTIVES, PlanParameters, planning_rule
from subpoint.core.arguments import argument
from subpoint.core.values import Frozen, Seconds
from subpoint.scene.bookings import Objective


class ImagingRules(Frozen):
    step_s: Seconds | None = argument(
        None,
        ge=0.1,
        le=86_400,
        hint="Images start on this grid.",
        otherwise="about 5",
        synonyms="step, grid",
        section="Imaging",
    )
    duration_s: Seconds | None = argument(
        None,
        "Image duration",
        ge=0.01,
        le=3600,
        description="Of an image.",
        synonyms="each image, image lasts, image duration, dwell",
        section="Imaging",
    )


class MissionParameters(ImagingRules, PlanParameters):
    """The rules for the images, and for the contacts that bring them down."""

    objective: Objective | None = planning_rule(
        None, "Contacts' objective", otherwise="contact_time", choices=OBJECTIVES, hint=""
    )
