"""What a plan of images asks for, where it needs an input that nothing states."""

from collections.abc import Sequence

from subpoint.analysis.imaging.parameters import ImagingRules
from subpoint.analysis.study import Study
from subpoint.core.errors import MissingInputError, Offer
from subpoint.core.wording import counted, listed

_ASKED = {
    "max_off_nadir_deg": "the greatest angle off nadir",
    "slew_deg_s": "the slew rate",
    "slew_deg_s2": "the slew acceleration",
    "settle_s": "the settling time",
}
_OFFERED_DURATIONS_S = (5, 10, 30)
_WITH_DURATION = ("plan_imaging", "power_budget", "data_delivery")


def require_mission(study: Study) -> None:
    """Ask for the targets and for a payload, without which there is nothing to plan."""
    study.require_satellites()
    if not study.scene.targets:
        raise MissingInputError(
            "Which targets are to be imaged? Import a list of them, or add one.",
            [
                Offer("Import targets…", "import_targets", {}, True),
                Offer("Add a target…", "add_target", {}, True),
            ],
        )
    if not any(profile.payload for profile in study.profiles):
        names = study.profile_names(study.fleet.ids.tolist())
        raise MissingInputError(
            f"What is the payload of {listed(names)}? Give its angle off nadir and how fast it "
            "slews with set_payload.",
            [Offer("Enter it…", "set_payload", {"satellites": names}, True)],
        )


def require_payloads(study: Study, imagers: Sequence[int], rules: ImagingRules, tool: str) -> None:
    """Ask how these satellites point, and how long an image takes. `tool` names who asks."""
    ids = study.fleet.ids.tolist()
    payloads = {ids[n]: payload for n in imagers if (payload := study.profiles[n].payload)}
    lacks = {
        number: unstated
        for number, payload in payloads.items()
        if (unstated := [name for name in _ASKED if getattr(payload, name) is None])
    }
    if lacks:
        names = study.profile_names(lacks)
        fields = [name for name in _ASKED if any(name in own for own in lacks.values())]
        raise MissingInputError(
            f"What {'are' if fields[1:] else 'is'} {listed([_ASKED[name] for name in fields])} of "
            f"{listed(names)}? Give {listed(fields)} with set_payload.",
            [Offer("Enter it…", "set_payload", {"satellites": names}, True, fields[0])],
        )
    targets = study.scene.targets
    untimed = [number for number, payload in payloads.items() if not payload.duration_s]
    if targets and untimed and not rules.duration_s and (count := targets.duration_s.count(None)):
        names = study.profile_names(untimed)
        offers = [Offer(f"{s} s", tool, {"duration_s": s}) for s in _OFFERED_DURATIONS_S]
        raise MissingInputError(
            f"How long does an image take? That is not stated for {counted(count, 'target')}. "
            f"Give duration_s here, in the list of targets, or in the payload of {listed(names)}.",
            [
                *(offers if tool in _WITH_DURATION else ()),
                Offer("Enter it…", "set_payload", {"satellites": names}, True, "duration_s"),
            ],
        )


def require_storage(study: Study, recording: Sequence[int], given_gb: float | None) -> None:
    """Ask for the size of each recorder that images fill."""
    ids = study.fleet.ids[list(recording)].tolist()
    lacking = [n for n in ids if study.scene.profile_of(n).own_or("storage_gb", given_gb) is None]
    if names := study.profile_names(lacking):
        raise MissingInputError(
            f"How much can {listed(names)} store? Its images fill a recorder. Give storage_gb in "
            "the satellites' profile.",
            [
                Offer(
                    "Enter it…", "set_satellite_profile", {"satellites": names}, True, "storage_gb"
                )
            ],
        )
