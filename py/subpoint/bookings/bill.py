"""What a hand-over adds to the providers' bills, at the prices that the user gave."""

from collections import defaultdict
from collections.abc import Sequence

from subpoint.core.arrays import exact_sum
from subpoint.core.wording import counted, listed
from subpoint.formats.bookings.booking import Booking
from subpoint.scene.billing import contact_price, has_prices, is_own
from subpoint.scene.gateway import Gateway
from subpoint.scene.scene import Scene


class Estimate:
    def __init__(self, scene: Scene, bookings: Sequence[Booking]) -> None:
        priced = {gateway.id: gateway for gateway in scene.gateways if has_prices(gateway)}
        self._bookings = bookings
        own = {gateway.id for gateway in scene.gateways if is_own(gateway)}
        self.prices = [
            self._price(priced[booking.contact.gateway], booking)
            if booking.contact.gateway in priced
            else None
            for booking in bookings
        ]
        """A price is None where no prices are known. A cancellation refunds all but its fee."""
        known = [price for price in self.prices if price is not None]
        self.total = round(exact_sum(known), 2) if known else None
        unpriced = sorted({b.gateway for b in bookings if b.contact.gateway not in {*priced, *own}})
        used = (priced.get(booking.contact.gateway) for booking in bookings)
        prepaid = sorted({g.provider or g.name for g in used if g and g.committed_min_per_month})
        self.remarks = []
        if known and unpriced:
            self.remarks.append(
                f"The estimate leaves out {counted(len(bookings) - len(known), 'contact')} at "
                f"gateways without prices: {listed(unpriced)}."
            )
        if prepaid:
            self.remarks.append(
                f"The estimate prices every minute. Those within the monthly commitment to "
                f"{listed(prepaid)} are paid for already."
            )

    def _price(self, gateway: Gateway, booking: Booking) -> float:
        """Return what a change adds to the bill, less the refund for what it gives up."""
        contact, before = booking.contact, booking.before
        seconds = contact.end_s - contact.start_s
        refund = contact_price(gateway, before.end_s - before.start_s) if before else 0.0
        if booking.change == "cancelled":
            return booking.fee - refund
        return contact_price(gateway, seconds) - refund

    def by_gateway(self) -> list[tuple[str, str, int, float, float]]:
        """Return a row for each gateway: provider, gateway, contacts, minutes and price."""
        groups = defaultdict(list)
        for booking, price in zip(self._bookings, self.prices, strict=True):
            if price is not None:
                minutes = (booking.contact.end_s - booking.contact.start_s) / 60
                groups[booking.provider, booking.gateway].append((minutes, price))
        return [
            (*key, len(own), round(sum(m for m, _ in own), 1), round(sum(p for _, p in own), 2))
            for key, own in sorted(groups.items())
        ]
