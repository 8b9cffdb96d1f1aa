"""How soon each gateway can still be changed, and what cancelling there costs."""

import numpy as np

from subpoint.core.arrays import int64s
from subpoint.core.constants import Int64s
from subpoint.planning.model.carry_over import PriorContact
from subpoint.planning.model.network import Network
from subpoint.scene.billing import fee_to_cancel
from subpoint.scene.scene import Scene


def frozen_until_s(network: Network, told_s: int) -> Int64s:
    """Return by site until when nothing is booked or moved, if its provider is told at `told_s`."""
    notice_s = int64s(np.ceil([gateway.notice_s for gateway in network.scope.gateways]))
    # A re-plan changes nothing in the past, even at a gateway that needs no notice.
    at_once_s = network.told_s if network.scope.scene.plan else network.start_s
    open_s = np.where(notice_s > 0, told_s + notice_s, at_once_s)
    return np.maximum(open_s, network.start_s)


def held_until_s(network: Network, told_s: int) -> Int64s:
    """Return by site until when no prior contact is given up: the notice, or a later deadline."""
    deadline_s = int64s([limits.cancel_until_s for limits in network.limits])
    return np.maximum(frozen_until_s(network, told_s), (deadline_s > 0) * (told_s + deadline_s))


def fees_to_cancel(scene: Scene, contacts: list[PriorContact], told_s: float) -> list[float]:
    """Return what cancelling each contact costs, if its provider is told at `told_s`."""
    return [
        fee_to_cancel(scene, contact.gateway, contact.antenna, contact[:2], told_s)
        for contact in contacts
    ]
