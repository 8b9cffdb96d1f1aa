"""Which of the scene's gateways and satellites a row of a provider's list means."""

import re
from collections.abc import Collection

from subpoint.core.errors import InputError
from subpoint.core.wording import counted, shortened
from subpoint.formats.bookings.windows import ListedWindow
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.scene.bookings import ProviderAlias
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import find_gateway, find_satellite, folded, satellites_named
from subpoint.scene.scene import Scene

OWN_ID = re.compile(r"(?P<satellite>\d{1,10})-(?P<gateway>.+)-\d{8}T\d{6}b*")
_OWN_ANTENNA = re.compile(r"(?i)(?:a|ant|antenna|dish)?[ #_-]*(\d{1,3})")


def _sites_of_blocks(scene: Scene, blocks: Collection[str], default: str) -> dict[str, str]:
    """Return the gateway that each title names, on either side of its "-To-".

    The default serves a single block, or blocks whose titles differ only in a known satellite. Any
    other title stands for itself, and is refused as an unknown gateway.
    """
    names = [*(g.name for g in scene.gateways), *(a.name for a in scene.aliases if a.gateway)]
    known = {folded(name).replace(" ", "_"): name for name in names}
    sides = {title: title.split("-To-") for title in blocks}
    others = {
        side
        for pair in sides.values()
        for side in pair
        if not (satellites_named(scene, side) or satellites_named(scene, side.replace("_", " ")))
    }
    if default and (len(sides) == 1 or len(others) == 1):
        return {}
    return {
        title: next((known[folded(side)] for side in pair if folded(side) in known), title)
        for title, pair in sides.items()
    }


class ListedNames:
    """A resolver of a list's names, which tells namesakes apart by provider or by contact id."""

    def __init__(
        self, scene: Scene, default_gateway: str, remarks: Remarks, blocks: Collection[str]
    ) -> None:
        """Prepare to resolve names in a scene.

        `blocks` has the titles of an STK report's blocks.
        """
        self._site_of_block = _sites_of_blocks(scene, blocks, default_gateway)
        self._scene, self._default, self._remarks = scene, default_gateway, remarks
        self._gateways: dict[tuple[str, str, str], Gateway | InputError] = {}
        self.aliases = list(scene.aliases)
        """The scene's aliases, and the names of antennas that this list has taught."""
        self._satellites: dict[tuple[str, str], int | InputError] = {}

    def gateway(self, row: ListedWindow) -> Gateway | InputError:
        """Return the gateway that a row of a list means, or the error that says why none fits."""
        own = OWN_ID.fullmatch(row.contact_id)
        provider = row.provider or ("aws" if row.satellite_alias.startswith("arn:aws") else "")
        typed = row.gateway or self._site_of_block.get(row.access_block, self._default)
        key = typed, folded(provider), own["gateway"] if own else ""
        if key not in self._gateways:
            try:
                self._gateways[key] = self._find_gateway(*key)
            except InputError as error:
                self._gateways[key] = error
        return self._gateways[key]

    def _find_gateway(self, typed: str, provider: str, own_id: str) -> Gateway:
        """Return the gateway with this name or alias. The provider, then `own_id`, breaks a tie."""
        if not typed:
            raise RecordError("It names no gateway.")
        scene, wanted = self._scene, folded(typed)
        aliased = {a.gateway for a in scene.aliases if folded(a.name) == wanted and not a.antenna}
        found = [g for g in scene.gateways if g.id in aliased or folded(g.name) == wanted]
        # AWS numbers its stations, and most lists of its sites do not.
        if not found and provider == "aws":
            place = re.sub(r" \d+$", "", wanted)
            found = [
                g for g in scene.gateways if (folded(g.name), folded(g.provider)) == (place, "aws")
            ]
            for gateway in found[:1]:
                self._remarks.warn("were renamed", f"“{typed}” is taken to be {gateway.name}.")
        found = [
            gateway for gateway in found if provider and folded(gateway.provider) == provider
        ] or found
        found = [gateway for gateway in found if gateway.id == own_id] or found
        return found[0] if len(found) == 1 else find_gateway(scene, typed)

    def antenna(self, row: ListedWindow, gateway: Gateway) -> int | None:
        """Return the antenna's number. A new name takes the first antenna that has none."""
        if row.antenna or folded(row.antenna_name) in ("", "any", "all", "n/a", "-"):
            return row.antenna
        named = {
            folded(a.name): a.antenna for a in self.aliases if a.antenna and a.gateway == gateway.id
        }
        if number := named.get(folded(row.antenna_name)):
            return number
        own = _OWN_ANTENNA.fullmatch(row.antenna_name)
        if own and 0 < int(own[1]) <= gateway.antennas:
            return int(own[1])
        free = [n for n in range(1, gateway.antennas + 1) if n not in named.values()]
        if not free:
            raise RecordError(
                f"The antenna “{shortened(row.antenna_name, 30)}” is one more than the "
                f"{counted(gateway.antennas, 'antenna')} of {gateway.name}. Give it another."
            )
        alias = ProviderAlias(
            provider=gateway.provider, gateway=gateway.id, antenna=free[0], name=row.antenna_name
        )
        self.aliases.append(alias)
        if gateway.antennas > 1:
            text = f"“{shortened(alias.name, 30)}” now names antenna {free[0]} at {gateway.name}."
            self._remarks.warn("antennas were named", text)
        return free[0]

    def satellite(self, row: ListedWindow) -> int | InputError | None:
        """Return a row's satellite, or None if it names none or only by an unknown alias."""
        own = OWN_ID.fullmatch(row.contact_id)
        key = row.satellite or row.satellite_alias, own["satellite"] if own else ""
        if any(key) and key not in self._satellites:
            self._satellites[key] = self._find_satellite(*key)
        found = self._satellites.get(key)
        return None if isinstance(found, InputError) and not row.satellite else found

    def _find_satellite(self, typed: str, own_number: str) -> int | InputError:
        """Return a satellite's id by alias, name or number, or else the first error, unraised."""
        aliased = [
            str(alias.satellite_id)
            for alias in self._scene.aliases
            if alias.satellite_id and typed and folded(alias.name) == folded(typed)
        ]
        errors = []
        for name in filter(None, (*aliased, typed, own_number)):
            try:
                return find_satellite(self._scene, name)
            except InputError as error:
                errors.append(error)
        return errors[0]
