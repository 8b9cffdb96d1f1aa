"""The links between a scope's satellites and antennas, each numbered once."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from subpoint.scene.link_questions import asking_about_links
from subpoint.scene.links import BandLink, UndescribedLinkError, links_between, unlike_antennas
from subpoint.scene.profile import Radio
from subpoint.scene.scope import Scope


class Downlinks:
    def __init__(
        self,
        scope: Scope,
        given: Mapping[str, Any],
        by_gateway: Mapping[str, Mapping[str, Any]],
        needs_rates: bool = False,
        tool: str = "",
    ) -> None:
        """Find the links between the scope's satellites and antennas.

        `given` overrides the scene's settings for all links, and `by_gateway` does so by gateway
        id. With `needs_rates`, the user is asked about any link whose rate is not known. `tool`
        names the analysis if its call can state hardware itself.
        """
        scene, gateways, ids = scope.scene, scope.gateways, scope.fleet.ids.tolist()
        kinds: dict[tuple[tuple[Radio, ...], tuple[str, ...] | None], int] = {}
        keys = ((scene.profile_of(n).radios, scene.constellation_holding(n).gateways) for n in ids)
        self.kind = np.array([kinds.setdefault(key, len(kinds)) for key in keys], np.intp)
        """This is each satellite's kind. Those of one kind have the same links at every site."""
        self.is_allowed = np.array(
            [[only is None or gateway.id in only for gateway in gateways] for _, only in kinds],
            bool,
        ).reshape(len(kinds), len(gateways))
        self.antenna_groups = [unlike_antennas(gateway) for gateway in gateways]
        first_s, last_s = scope.motion.usable_span_s(*scope.window_s)
        is_usable = (last_s > first_s) | (scope.start_s == scope.end_s)
        flies = np.bincount(self.kind, is_usable, len(kinds)) > 0
        is_used = (self.is_allowed & flies[:, None]).tolist()
        numbers: dict[BandLink, int] = {}

        def numbered(radios: tuple[Radio, ...], site: int, antenna: int, used: bool) -> list[int]:
            own = {**given, **by_gateway.get(gateways[site].id, {})}
            # Nothing is asked about a decayed satellite, or a gateway that it may not use.
            with suppress(*() if used else (UndescribedLinkError,)):
                links = links_between(radios, gateways[site], antenna, own, needs_rates and used)
                return [numbers.setdefault(link, len(numbers)) for link in links]
            return []

        with asking_about_links(scope, tool, given.get("frequency_ghz")):
            self.by_group = [
                [
                    [numbered(radios, site, group[0], used[site]) for group in groups]
                    for site, groups in enumerate(self.antenna_groups)
                ]
                for (radios, _), used in zip(kinds, is_used, strict=True)
            ]
        """`by_group` has indices into `links` by kind, site and antenna group, fastest first."""
        self.links = list(numbers)
        is_linked = [any(groups) for by_site in self.by_group for groups in by_site]
        self.has_link = np.array(is_linked, bool).reshape(self.is_allowed.shape)
        self.has_budget = np.array([link.design is not None for link in self.links], bool)
        self.has_rate = np.array([link.rate_mbps is not None for link in self.links], bool)

    def at(self, kind: int, site: int) -> list[int]:
        """List the links that a kind of satellite has on any of a site's antennas."""
        return list(dict.fromkeys(link for links in self.by_group[kind][site] for link in links))

    def antennas_with(self, kind: int, site: int, link: int) -> list[int]:
        groups = zip(self.antenna_groups[site], self.by_group[kind][site], strict=True)
        return [antenna for antennas, links in groups if link in links for antenna in antennas]
