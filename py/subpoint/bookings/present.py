"""What "now" is for a plan. The host supplies the present, and nothing here reads a clock."""

from subpoint.bookings.record import OperationsRecord
from subpoint.scene.bookings import CommittedPlan


def end_of(plan: CommittedPlan | None) -> float:
    return float("-inf") if plan is None else plan.with_scope().end_s or 0


def now_for(end_s: float, clock_s: float, present_s: float) -> float:
    """Return the later of the clock and the present, for a plan that ends in the real future.

    A plan that is wholly in the past is a study, and follows the clock alone.
    """
    return max(clock_s, present_s) if end_s > present_s else clock_s


def was_real(record: OperationsRecord | None, plan: CommittedPlan | None) -> bool:
    """Return whether the plan reached into the real future when it was last committed."""
    commits = [event for event in (record.log if record else ()) if event.commit]
    return bool(commits) and commits[-1].wall_s < end_of(plan)
