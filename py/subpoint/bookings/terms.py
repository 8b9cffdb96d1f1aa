"""The prices that were in force at each time, so that a new rate card changes no past bill."""

from collections import defaultdict

from subpoint.bookings.record import OperationsRecord, TermsChange
from subpoint.scene.billing import account_of, committed_min_per_month, has_prices
from subpoint.scene.gateway import Gateway
from subpoint.scene.scene import Scene

_BILLING = {
    *("id", "name", "provider", "price_per_min", "price_per_pass", "price_to_cancel"),
    *("round_up", "minimum_min", "cancel_period_s"),
}


def with_terms_noted(record: OperationsRecord, scene: Scene, now_s: float) -> OperationsRecord:
    """Return the record in which the scene's terms hold from now, at the gateways that matter."""
    history = terms_by_gateway(record)
    used = {*history, *(contact.gateway for contact in scene.committed.contacts)}
    for gateway in scene.gateways:
        if gateway.id not in used and not gateway.committed_min_per_month:
            continue
        minutes = committed_min_per_month(scene.gateways, account_of(gateway))
        own = gateway.model_dump(include=_BILLING) | {"committed_min_per_month": minutes}
        terms, earlier = Gateway(lat_deg=0, lon_deg=0, **own), history[gateway.id]
        if not earlier or earlier[-1].gateway != terms:
            # The first prices that are given also hold for the contacts before them.
            kept = [change for change in earlier if change.from_s < int(now_s)]
            kept = kept if any(has_prices(change.gateway) for change in kept) else []
            history[gateway.id] = [*kept, TermsChange(from_s=int(now_s), gateway=terms)]
    noted = tuple(change for own in history.values() for change in own)
    return record if noted == record.terms else record.replace(terms=noted)


def terms_by_gateway(record: OperationsRecord) -> dict[str, list[TermsChange]]:
    """Return each gateway's changes of terms by its id, in the record's order."""
    history = defaultdict(list)
    for change in record.terms:
        history[change.gateway.id].append(change)
    return history


def terms_at(history: list[TermsChange], time_s: float) -> Gateway:
    """Return a gateway's terms at a time. Its first terms also hold for earlier times."""
    return next(
        (change for change in reversed(history) if change.from_s <= time_s), history[0]
    ).gateway
