"""The gazetteer as tools use it: loaded on first use, with a refusal for what it lacks."""

from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.gazetteer import PACKAGE
from subpoint.gazetteer.places import Gazetteer, NamedPlace, gazetteer
from subpoint.tools.host import Host


async def loaded_gazetteer(host: Host) -> Gazetteer:
    await host.require(PACKAGE)
    return gazetteer()


def find_city(places: Gazetteer, typed: str) -> list[NamedPlace]:
    """Return the city to take for a name, followed by its namesakes."""
    if cities := places.cities(typed):
        return cities
    if found := places.find(typed):
        raise InputError(
            f"{found[0].name} is a country, not a point. Name one of its cities or, for coverage "
            "and revisit, give it as the region."
        )
    raise InputError(
        f"No city is called “{shortened(typed)}”.{nearest_hint(places, typed)} "
        "Give its latitude and longitude."
    )


def nearest_hint(places: Gazetteer, typed: str) -> str:
    nearest = places.nearest(typed)
    return f" Nearest: {'; '.join(nearest)}." if nearest else ""
