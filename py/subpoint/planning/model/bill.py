"""What a plan's contacts cost, with the minutes that are paid for whether used or not."""

import calendar
import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import exact_sum, int64s
from subpoint.core.constants import Floats, Indices
from subpoint.planning.model.continuity import Continuity, is_cancelled
from subpoint.scene import billing
from subpoint.scene.gateway import Gateway
from subpoint.scene.scope import Scope


class Commitment(NamedTuple):
    """The share of a provider's committed minutes that this plan must use or pay for."""

    name: str
    sites: list[int]
    owed_s: float
    price_per_s: float
    """The provider's lowest price for a second of contact."""


class Bill:
    """The prices that each site charges. Beside sites with prices, an own antenna is free.

    `assumed_per_min` prices the providers' sites that have no prices or, if there is no such site,
    the own antennas. Where no site has prices, a search weighs each billed minute as 1.
    """

    def __init__(self, scope: Scope, continuity: Continuity, assumed_per_min: float | None) -> None:
        self.assumed_per_min, gateways = assumed_per_min, scope.gateways
        priceless = [gateway for gateway in gateways if not billing.has_prices(gateway)]
        unpriced = [gateway.id for gateway in priceless]
        rented = [gateway.id for gateway in priceless if gateway.provider]
        self.assumed = frozenset(() if assumed_per_min is None else rented or unpriced)
        """The ids of the gateways that take the assumed price."""
        self.has_money = bool(self.assumed) or len(unpriced) < len(gateways)
        per_min = assumed_per_min if self.has_money else 1
        weighed = self.assumed if self.has_money else frozenset(unpriced)
        self._gateways = [
            gateway.model_copy(update={"price_per_min": per_min})
            if gateway.id in weighed
            else gateway
            for gateway in gateways
        ]
        self.is_known = self.has_money & np.array(
            [billing.has_prices(gateway) or billing.is_own(gateway) for gateway in self._gateways],
            bool,
        )
        """This tells for each site whether its prices are real money."""
        self.prices_per_s: Floats = np.array([(g.price_per_min or 0) / 60 for g in self._gateways])
        self.commitments = list(_commitments(scope, continuity))

    def price(self, site: int, seconds: float) -> float:
        return billing.contact_price(self._gateways[site], seconds)

    def billed_s(self, site: int, seconds: float) -> float:
        return billing.billed_s(self._gateways[site], seconds)

    def prices(self, site: Indices, seconds: Floats) -> Floats:
        pairs, place = self._distinct(site, seconds)
        return np.array([self.price(*pair) for pair in pairs], np.float64)[place]

    def all_billed_s(self, site: Indices, seconds: Floats) -> Floats:
        pairs, place = self._distinct(site, seconds)
        return np.array([self.billed_s(*pair) for pair in pairs], np.float64)[place]

    def _distinct(self, site: Indices, seconds: Floats) -> tuple[list[tuple[int, int]], Indices]:
        keys, place = np.unique(int64s(site) << 32 | int64s(seconds), return_inverse=True)
        return [divmod(key, 1 << 32) for key in keys.tolist()], place

    def unused_s(self, site: Indices, seconds: Floats) -> list[float]:
        """Return each commitment's unused seconds, which are negative if contacts use more."""
        billed_s = self.all_billed_s(site, seconds) if self.commitments else seconds
        return [c.owed_s - exact_sum(billed_s[np.isin(site, c.sites)]) for c in self.commitments]

    def unused_cost(self, site: Indices, seconds: Floats) -> float:
        """Return the price of the committed minutes that these contacts leave unused."""
        pairs = zip(self.commitments, self.unused_s(site, seconds), strict=True)
        return exact_sum(
            commitment.price_per_s * max(0, unused_s) for commitment, unused_s in pairs
        )


def _commitments(scope: Scope, continuity: Continuity) -> Iterator[Commitment]:
    """Yield the plan's share of each provider's monthly commitment.

    Committed contacts outside the plan use some of that share.
    """
    scene, from_s, until_s = scope.scene, continuity.origin_s, continuity.until_s
    accounts = {billing.account_of(g): g for g in scene.gateways if g.committed_min_per_month}
    for account, example in accounts.items():
        own: dict[str, Gateway] = {
            gateway.id: gateway
            for gateway in scene.gateways
            if billing.has_prices(gateway) and billing.account_of(gateway) == account
        }
        sites = [site for site, gateway in enumerate(scope.gateways) if gateway.id in own]
        used_s = exact_sum(
            billing.billed_s(own[contact.gateway], contact.end_s - contact.start_s)
            for contact in scene.committed.contacts
            if contact.gateway in own
            and from_s <= contact.start_s < until_s
            and not (scope.covers(contact) or is_cancelled(scope, contact))
        )
        minutes = billing.committed_min_per_month(scene.gateways, account)
        owed_s = math.floor(60 * minutes * _months(from_s, until_s) - used_s + 0.5)
        if sites and owed_s > 0:
            lowest = min(gateway.price_per_min or 0 for gateway in own.values())
            yield Commitment(example.provider or example.name, sites, owed_s, lowest / 60)


def _months(from_s: int, until_s: int) -> float:
    """Return the length of a span in calendar months, with their fractions."""

    def since_year_zero(time_s: int) -> float:
        year, month = time.gmtime(time_s)[:2]
        first_s = calendar.timegm((year, month, 1, 0, 0, 0))
        return 12 * year + month + (time_s - first_s) / 86_400 / calendar.monthrange(year, month)[1]

    return since_year_zero(until_s) - since_year_zero(from_s)
