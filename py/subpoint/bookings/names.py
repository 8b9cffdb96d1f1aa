"""Committed contacts under the names that their providers use."""

from collections.abc import Iterable

from subpoint.bookings.record import BookingChange, OperationsRecord
from subpoint.formats.bookings.booking import Booking
from subpoint.scene.bookings import BookedGateway, ProviderAlias
from subpoint.scene.lookup import folded, unknown_name
from subpoint.scene.scene import Scene


class Aliases:
    def __init__(self, aliases: Iterable[ProviderAlias]) -> None:
        self._by_key = {alias.key: alias for alias in aliases}

    def name(
        self,
        provider: str,
        satellite_id: int | None,
        gateway: str | None,
        antenna: int | None = None,
    ) -> str:
        """Return a provider's name for a satellite, a gateway or an antenna, or "" if none."""
        found = self._by_key.get((provider.casefold(), satellite_id, gateway, antenna))
        return found.name if found else ""

    def mission_profile(self, provider: str, satellite_id: int, gateway: str) -> str:
        """Return the pair's profile, or else the satellite's, the gateway's or the provider's."""
        name = provider.casefold()
        keys = ((name, s, g, None) for s in (satellite_id, None) for g in (gateway, None))
        profiles = (self._by_key[key].mission_profile for key in keys if key in self._by_key)
        return next(filter(None, profiles), "")


def booked_gateways(
    scene: Scene, record: OperationsRecord | None = None
) -> dict[str, BookedGateway]:
    """Return by id the scene's gateways, and those that the plan or the record has outlived."""
    plan = scene.committed
    ids = {contact.gateway for contact in plan.contacts}
    earlier = [change.gateway for change in (record.terms if record else ())]
    return (
        {gateway_id: BookedGateway(id=gateway_id, name=gateway_id) for gateway_id in sorted(ids)}
        | {g.id: BookedGateway(id=g.id, name=g.name, provider=g.provider) for g in earlier}
        | {gateway.id: gateway for gateway in plan.gateways}
        | {g.id: BookedGateway(id=g.id, name=g.name, provider=g.provider) for g in scene.gateways}
    )


def providers_of(scene: Scene, record: OperationsRecord | None = None) -> dict[str, str]:
    """Return each provider's name by its folded name."""
    gateways = booked_gateways(scene, record).values()
    return {folded(gateway.provider): gateway.provider for gateway in gateways if gateway.provider}


def find_booked_provider(scene: Scene, record: OperationsRecord, typed: str | None) -> str | None:
    """Return a provider's name, or None for all. Its gateways may have left the scene."""
    providers = providers_of(scene, record)
    if typed and folded(typed) not in ("all", *providers):
        raise unknown_name("provider", typed, providers.values())
    return providers.get(folded(typed or ""))


def gateway_ids_of(scene: Scene, record: OperationsRecord, provider: str | None) -> set[str]:
    gateways = booked_gateways(scene, record).values()
    return {g.id for g in gateways if provider is None or folded(g.provider) == folded(provider)}


def satellite_names(scene: Scene) -> dict[int, str]:
    """Return satellites' names by number. Where two constellations hold one, the first wins."""
    return {
        number: constellation.elements.names[index]
        for constellation in reversed(scene.constellations)
        for number, index in constellation.elements.index_of.items()
    }


def bookings_of(
    scene: Scene, record: OperationsRecord | None, changes: Iterable[BookingChange]
) -> list[Booking]:
    """Return the changes as bookings, with our names and their providers' names."""
    gateways, aliases = booked_gateways(scene, record), Aliases(scene.aliases)
    names, bookings = satellite_names(scene), []
    for change in changes:
        contact, number = change.contact, change.contact.satellite_id
        gateway = gateways.get(contact.gateway) or BookedGateway(
            id=contact.gateway, name=contact.gateway
        )
        bookings.append(
            Booking(
                change.kind,
                contact,
                change.former,
                change.sequence,
                change.fee,
                provider=gateway.provider,
                gateway=gateway.name,
                satellite=names.get(number, str(number)),
                gateway_alias=aliases.name(gateway.provider, None, gateway.id),
                antenna_alias=aliases.name(gateway.provider, None, gateway.id, contact.antenna),
                satellite_alias=aliases.name(gateway.provider, number, None),
                mission_profile=aliases.mission_profile(gateway.provider, number, gateway.id),
            )
        )
    return bookings
