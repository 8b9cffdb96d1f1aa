"""An outage that one call supposes, without changing the scene."""

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import Frozen, GatewayName, Moment, read_as_span, validated
from subpoint.scene.edits import add_mutation
from subpoint.scene.lookup import find_working_gateway
from subpoint.scene.mutations import GatewayOutage
from subpoint.scene.scene import Scene


class OwnOutage(Frozen):
    """The arguments of an outage, in a base class listed last so that a form starts with them."""

    gateway: GatewayName | None = argument(
        None,
        description="Down for this analysis alone.",
        otherwise="the active what-ifs",
        synonyms="down, outage, out, fail, lose, maintenance, without, shut, close",
    )
    down_from: Moment | None = argument(None, needs="gateway")
    down_until: Moment | None = argument(None, needs="gateway", ends="down_from")

    _span = read_as_span("down_from", "down_until")

    def applied_to(self, scene: Scene) -> Scene:
        """Return the scene with this outage as a what-if, or unchanged if no gateway is named."""
        if self.gateway:
            times = {"start": self.down_from, "end": self.down_until}
            gateway = find_working_gateway(scene, self.gateway).id
            return add_mutation(scene, validated(GatewayOutage, {"gateway": gateway, **times}))
        if self.down_from or self.down_until:
            raise InputError("gateway is required with down_from or down_until: say which is down.")
        return scene
