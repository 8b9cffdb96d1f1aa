"""The tool that looks a place up by its name."""

from subpoint.core.arguments import argument
from subpoint.core.errors import Offer
from subpoint.core.values import Frozen, Name
from subpoint.core.wording import position_text, shortened
from subpoint.gazetteer import CREDIT
from subpoint.tools.cities import loaded_gazetteer, nearest_hint
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

_FACTS = ("name", "country", "lat_deg", "lon_deg", "kind")


class FindPlace(Frozen):
    text: Name = argument(
        ..., "Name", description='Like "London", "Perth, UK" or "JO59jw".', names="city"
    )


@tool("View", "Find a place", effect="reads", listed_under="search_scene")
async def find_place(context: Context, args: FindPlace) -> Outcome:
    """Look up a city, a country or a Maidenhead locator, with its namesakes, the largest first.

    Synonyms: find place, look up, lookup, coordinates of, where coordinates, what coordinates,
        gazetteer, geocode, latitude longitude,
        which country, find city, locator, look up locator, maidenhead, grid square
    Examples: Look up the coordinates of Nairobi
    """
    gazetteer = await loaded_gazetteer(context.host)
    # A city that is a country too, as Singapore, is better known by its own centre.
    found = [*dict.fromkeys([*gazetteer.cities(args.text), *gazetteer.find(args.text)])]
    if not found:
        return Outcome(
            f"No city or country is called “{shortened(args.text)}”."
            + nearest_hint(gazetteer, args.text),
            {"places": []},
        )
    places = [
        {fact: getattr(place, fact) for fact in _FACTS} | {"label": gazetteer.label(place)}
        for place in found
    ]
    best = {"place": places[0]["label"]}
    offers = [Offer("Show it", "fly_camera", best)]
    if found[0].is_country:
        offers.append(Offer("Its coverage", "coverage", {"region": found[0].name}))
    else:
        offers.append(Offer("Passes over it", "find_passes", {"places": [best["place"]]}))
        offers.append(Offer("Add a gateway there", "add_gateway", best))
    return Outcome(
        f"{gazetteer.settled(found)}.",
        {"places": places, "credit": CREDIT},
        [*(f"{gazetteer.label(p)}: {position_text(p.lat_deg, p.lon_deg)}" for p in found), CREDIT],
        offers=offers,
    )
