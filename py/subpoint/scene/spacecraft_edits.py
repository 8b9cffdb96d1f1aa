"""Changes to the payload and the power system in a satellite's profile."""

from collections.abc import Mapping
from typing import Any

from subpoint.core.values import validated
from subpoint.power.system import PowerSystem
from subpoint.scene.imaging import Payload
from subpoint.scene.profile import Profile


def with_equipment(profile: Profile, settings: Mapping[str, Any]) -> Profile:
    """Apply settings of the payload, the power system and the storage. None clears one."""
    changes: dict[str, Any] = {n: value for n, value in settings.items() if n == "storage_gb"}
    for part, model in (("payload", Payload), ("power", PowerSystem)):
        if own := {name: value for name, value in settings.items() if name in model.model_fields}:
            merged = dict(getattr(profile, part) or {}) | own
            stated = {name: value for name, value in merged.items() if value is not None}
            changes[part] = validated(model, stated) if stated else None
    return profile.replace(
        **changes, from_preset=[n for n in profile.from_preset if n not in changes]
    )
