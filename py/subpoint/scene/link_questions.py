"""What to ask the user when a link lacks a part that decides it, with offers that settle it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from subpoint.core.errors import MissingInputError, Offer
from subpoint.core.wording import listed, shortened
from subpoint.radio.design import LinkPart
from subpoint.radio.examples import ExampleName, example_for
from subpoint.radio.hardware import USUAL_GHZ
from subpoint.scene.gateway import Gateway
from subpoint.scene.links import Pairing, UndescribedLinkError, pairings
from subpoint.scene.profile import band_key
from subpoint.scene.scope import Scope

_POINTINGS = {"steered": "It is steered at the site", "nadir": "It is fixed to nadir"}
_LACKS: dict[LinkPart, tuple[str, str]] = {
    "frequency": ("frequency", "frequency_ghz"),
    "transmitter": ("transmit power and gain", "eirp_dbw, or power_w and tx_gain_dbi"),
    "rate": ("data rate", "rate_mbps or symbol_rate_mbaud"),
    "antenna": ("ground antenna", "dish_m, rx_gain_dbi or g_over_t_db"),
    "uplink": (
        "whole uplink",
        "up_frequency_ghz, up_rate_mbps, up_g_over_t_db and up_eirp_dbw (or power and gain)",
    ),
}
_PLACE = {"name", "lat_deg", "lon_deg", "height_m"}
_OF_THE_SCENE = ("frequency", "transmitter", "rate", "uplink")


@contextmanager
def asking_about_links(
    scope: Scope, tool: str = "", frequency_ghz: float | None = None
) -> Iterator[None]:
    """Turn a link that cannot be worked out into a question.

    `tool` names the analysis if its call can state hardware itself, and `frequency_ghz` is the
    frequency that the call gives.
    """
    try:
        yield
    except UndescribedLinkError as error:
        raise _Gap(scope, error.pairing, tool, frequency_ghz).question(error.part) from None


def climate_offers(gateways: Sequence[Gateway]) -> list[Offer]:
    """Return the offers that give these gateways a climate."""
    by_hand = Offer("Enter it…", "set_gateway_climate", {"gateway": gateways[0].id}, True)
    return [Offer("Fill it from the ITU's maps", "fill_climate"), by_hand]


@dataclass(frozen=True)
class _Gap:
    scope: Scope
    pairing: Pairing
    tool: str
    frequency_ghz: float | None

    def question(self, part: LinkPart) -> MissingInputError:
        """Return the error that asks for the missing part of a link, with offers to supply it."""
        if part in ("climate", "rain height"):
            return self._of_the_climate(part)
        if part == "pointing":
            return self._of_the_pointing()
        if part == "antenna" and self._is_in_the_scene and self.pairing.radio:
            return self._of_the_antenna()
        if part in _OF_THE_SCENE and self._owners and not self._is_of_the_call(part):
            return self._of_the_radio(part)
        what, arguments = _LACKS[part]
        offers = [
            Offer(f"Use the {name} band example", self.tool, {"example": name})
            for name in (self._examples if part != "uplink" else ())
        ]
        return MissingInputError(
            f"Nothing states this link's {what}. Give {arguments}"
            + (", describe the hardware in the scene, or pick an example." if offers else "."),
            [*offers, Offer("Enter it…", self.tool, opens_form=True)] if self.tool else [],
        )

    @property
    def _is_in_the_scene(self) -> bool:
        return self.pairing.gateway.id in self.scope.scene.gateway_labels

    def _is_of_the_call(self, part: LinkPart) -> bool:
        """Return whether the call's arguments leave the part open, and not the scene's radio."""
        if not self.pairing.radio:
            return bool(self.frequency_ghz)
        try:
            self.pairing.design({})
        except UndescribedLinkError as error:
            return error.part != part and self.pairing.has_budget
        return True

    @property
    def _examples(self) -> list[ExampleName]:
        ghz = self.frequency_ghz or (self.pairing.frequency_ghz if self.pairing.radio else None)
        return [example_for(ghz)] if ghz else ["X", "S", "Ka", "UHF"]

    @property
    def _owners(self) -> list[str]:
        """The constellations and satellites that have this radio, or that have none."""
        radio, numbers = self.pairing.radio, self.scope.fleet.ids.tolist()
        own = ((number, self.scope.scene.profile_of(number).radios) for number in numbers)
        return self.scope.profile_names(
            number for number, radios in own if (radio in radios if radio else not radios)
        )

    @property
    def _radio(self) -> dict[str, object]:
        """The arguments of `set_radio` that name this radio."""
        radio = self.pairing.radio
        has_band = radio and band_key(radio.band) in USUAL_GHZ
        return {"satellites": self._owners} | ({"band": radio.band} if radio and has_band else {})

    def _of_the_radio(self, part: LinkPart) -> MissingInputError:
        """Return the error that asks for a missing radio, or for the part that it lacks."""
        who, radio, (what, arguments) = listed(self._owners), self.pairing.radio, _LACKS[part]
        offers = [Offer("Describe the radio…", "set_radio", self._radio, True)]
        if not radio or "band" in self._radio:
            offers += [
                Offer(
                    f"Use the {name} band example",
                    "set_radio",
                    {"band": name} | self._radio | {"example": name},
                )
                for name in self._examples
            ]
        text = (
            f"The {shortened(radio.band)} band radio of {who} states no {what}. Give {arguments}"
            if radio
            else f"No radio is described for {who}, so no rate or link is known. Describe one"
        )
        return MissingInputError(f"{text} with set_radio, or pick an example.", offers)

    def _of_the_pointing(self) -> MissingInputError:
        """Return the error that asks whether the transmit antenna is steered or fixed to nadir."""
        radio = self.pairing.radio
        is_the_radios = radio and radio.hardware and radio.hardware.tx_gain_dbi is not None
        tool, which = ("set_radio", self._radio) if is_the_radios else (self.tool, {})
        whose = f" of {listed(self._owners)}" if is_the_radios else ""
        return MissingInputError(
            f"Is the transmit antenna{whose} steered at the site, or fixed to nadir? A fixed one "
            "has far less gain at low elevations. Give tx_pointing as steered or nadir.",
            [Offer(text, tool, which | {"tx_pointing": key}) for key, text in _POINTINGS.items()],
        )

    def _of_the_antenna(self) -> MissingInputError:
        """Return the error that asks for an antenna in the radio's band, at each site with none."""
        radio, own = self.pairing.radio, self.pairing.gateway
        assert radio
        bare = [
            gateway.id
            for gateway in self.scope.gateways
            if gateway.id == own.id or any(p.dish is None for p in pairings([radio], gateway, 1))
        ]
        names = listed([self.scope.scene.gateway_labels[gateway_id] for gateway_id in bare])
        which = {"gateway": bare[0], "band": radio.band} | ({"also": bare[1:]} if bare[1:] else {})
        name = self._examples[0]
        return MissingInputError(
            f"No {shortened(radio.band)} band antenna is described at {names}, so the link's rate "
            "is not known. Give dish_m, rx_gain_dbi or g_over_t_db with set_antenna, or pick an "
            "example.",
            [
                Offer("Describe the antenna…", "set_antenna", which, True),
                Offer(f"Use the {name} band example", "set_antenna", which | {"example": name}),
            ],
        )

    def _of_the_climate(self, part: LinkPart) -> MissingInputError:
        """Return the error that asks for a site's climate, or only for its rain height."""
        site = self.pairing.gateway
        name = shortened(self.scope.scene.gateway_labels.get(site.id, site.name))
        text = (
            f"{name} has no climate, so no availability can be claimed there."
            if part == "climate"
            else f"Rain at {name} needs its rain height (rain_height_km)."
        )
        if self._is_in_the_scene:
            return MissingInputError(
                f"{text} Enter the climate, or fill it with fill_climate.",
                climate_offers([site]),
            )
        return MissingInputError(
            f"{text} Give rain_rate_mm_h and rain_height_km, or add it as a gateway and fill its "
            "climate.",
            [
                Offer("Add it as a gateway", "add_gateway", site.model_dump(include=_PLACE)),
                Offer("Enter it…", self.tool, opens_form=True),
            ],
        )
