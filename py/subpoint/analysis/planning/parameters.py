"""The arguments that every analysis of a plan takes."""

from typing import Literal

from pydantic import Field

from subpoint.analysis.study import Window
from subpoint.scene.gateway import TurnaroundS
from subpoint.scene.values import Seconds

Objective = Literal["contact_time", "data_volume", "least_cost", "worst_gap"]
Replan = Literal["keep", "best"]

REPLAN = "keep: hold every contact that still works. best: best objective, then fewest changes."


class PlanParameters(Window):
    objective: Objective = Field(
        "contact_time", description="least_cost meets each satellite's daily need."
    )
    partial: bool = Field(False, description="Also book parts of passes.")
    setup_s: TurnaroundS | None = Field(None, description="Replaces each gateway's own.")
    teardown_s: TurnaroundS | None = Field(None, description="Replaces each gateway's own.")
    min_contact_s: Seconds | None = Field(None, ge=0, le=2_678_400, description="Default: 60.")
    daily_need_min: float = Field(
        20, ge=0, le=1440, description="For least_cost, where a satellite states none."
    )
