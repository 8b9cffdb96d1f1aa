"""The scene: everything that numbers depend on, as one immutable value."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from subpoint.core.limits import ANALYSIS_DAYS, GATEWAYS
from subpoint.core.values import Frozen, Hours, MaskDeg
from subpoint.motion.elements import ElementSets
from subpoint.scene.bookings import MOST_WINDOWS, AntennaWindow, CommittedPlan, ProviderAlias
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway
from subpoint.scene.imaging import CommittedImage, Targets
from subpoint.scene.mutations import Mutation, OfSatellites, Outage
from subpoint.scene.profile import OwnProfile, Profile
from subpoint.scene.system import System
from subpoint.scene.transmitter import Transmitter


class Evaluation(Frozen):
    """The defaults that an analysis uses for the arguments that it is not given."""

    hours: Hours = Field(24.0, gt=0, le=ANALYSIS_DAYS * 24)
    mask_deg: MaskDeg | None = None


class Scene(Frozen):
    constellations: tuple[Constellation, ...] = ()
    gateways: tuple[Gateway, ...] = Field((), max_length=GATEWAYS)
    mutations: tuple[Mutation, ...] = ()
    evaluation: Evaluation = Field(default_factory=Evaluation)
    profiles: tuple[OwnProfile, ...] = ()
    windows: tuple[AntennaWindow, ...] = Field((), max_length=MOST_WINDOWS)
    plan: CommittedPlan | None = None
    aliases: tuple[ProviderAlias, ...] = ()
    outages: tuple[Annotated[Outage, Field(discriminator="kind")], ...] = Field(
        (), description="Real outages and maintenance. They are part of the baseline."
    )
    targets: Targets | None = None
    images: tuple[CommittedImage, ...] = Field((), description="The committed imaging schedule.")
    transmitters: tuple[Transmitter, ...] = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        """Refuse missing or repeated gateway ids, and references to gateways that are not there."""
        ids = {gateway.id for gateway in self.gateways}
        if len(ids) < len(self.gateways) or "" in ids:
            raise ValueError("each gateway needs an id of its own")
        for mutation in (*self.mutations, *self.outages):
            if not isinstance(mutation, OfSatellites) and mutation.gateway not in ids:
                raise ValueError(f"what-if {mutation.id} names a gateway that is not there")
        if any(window.gateway not in ids for window in self.windows):
            raise ValueError("an antenna window names a gateway that is not there")
        return self

    @cached_property
    def hash(self) -> str:
        # Without defaults, a field added in a later version leaves old scenes' hashes as they are.
        return self.hash_of(self.model_dump(mode="json", exclude_defaults=True))

    def hash_of(self, content: dict[str, Any]) -> str:
        """Return the hash of this scene's content, as some format version writes it."""
        kinds = [mutation.kind for mutation in self.mutations]
        text = json.dumps([content, kinds], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    @cached_property
    def system(self) -> System:
        """The assets as analyses see them, with toggles and what-ifs applied."""
        changes = (*self.outages, *self.mutations)
        return System(self.constellations, self.gateways, changes, self.own_profiles)

    @property
    def committed(self) -> CommittedPlan:
        """The committed plan, or a plan without contacts if none is committed."""
        return self.plan or CommittedPlan(contacts=())

    @property
    def injected_assets(self) -> list[Constellation | Gateway]:
        """The constellations and then the gateways that are what-ifs."""
        return [asset for asset in self.assets if asset.injected]

    @property
    def assets(self) -> list[Constellation | Gateway]:
        return [*self.constellations, *self.gateways]

    @cached_property
    def has_what_ifs(self) -> bool:
        return bool(self.mutations or self.injected_assets)

    @property
    def baseline(self) -> "Scene":
        """The operator's own system, without mutations and injected assets."""
        return self._without_what_ifs if self.has_what_ifs else self

    @cached_property
    def _without_what_ifs(self) -> "Scene":
        return self.replace(mutations=()).left_with(
            [constellation for constellation in self.constellations if not constellation.injected],
            [gateway for gateway in self.gateways if not gateway.injected],
        )

    def left_with(
        self, constellations: Sequence[Constellation], gateways: Sequence[Gateway]
    ) -> "Scene":
        """Return the scene with only these assets, less all that is about the others."""
        ids = {gateway.id for gateway in gateways}

        def remains(satellite_id: int | None) -> bool:
            return satellite_id is None or any(
                satellite_id in constellation.elements.index_of for constellation in constellations
            )

        def still_applies(change: Mutation) -> bool:
            if isinstance(change, OfSatellites):
                return any(map(remains, change.satellite_ids))
            return change.gateway in ids

        return self.replace(
            constellations=[
                constellation.replace(gateways=[g for g in constellation.gateways if g in ids])
                if constellation.gateways
                else constellation
                for constellation in constellations
            ],
            gateways=gateways,
            mutations=[*filter(still_applies, self.mutations)],
            outages=[*filter(still_applies, self.outages)],
            profiles=[profile for profile in self.profiles if remains(profile.satellite_id)],
            images=[image for image in self.images if remains(image.satellite_id)],
            transmitters=[known for known in self.transmitters if remains(known.satellite_id)],
            # An offer stays: were a gateway's last one to go, all of its time would be free.
            windows=[
                window
                for window in self.windows
                if window.gateway in ids
                and (window.kind == "offered" or remains(window.satellite_id))
            ],
        )

    def constellation_holding(self, satellite_id: int) -> Constellation:
        """Return the first constellation that holds a satellite which is switched on."""
        index = self.system.fleet.index_of[satellite_id]
        return self.constellations[int(self.system.constellation_of[index])]

    def profile_of(self, satellite_id: int) -> Profile:
        own = self.own_profiles.get(satellite_id)
        return own or self.constellation_holding(satellite_id).profile

    @cached_property
    def own_profiles(self) -> dict[int, Profile]:
        return {profile.satellite_id: profile.profile for profile in self.profiles}

    @cached_property
    def gateway_labels(self) -> dict[str, str]:
        """Each gateway's name by id, with its provider or its id if another has that name too."""
        namesakes = defaultdict(list)
        for gateway in self.gateways:
            namesakes[gateway.name.casefold()].append(gateway)
        labels = {}
        for group in namesakes.values():
            # Numbered ones keep the labels that stored results have.
            is_numbered = any(gateway.id.rpartition("-")[2].isdecimal() for gateway in group)
            providers = {gateway.provider.casefold() for gateway in group}
            by_provider = len(providers) == len(group) and not is_numbered
            for site in group:
                mark = (by_provider and site.provider) or site.id
                labels[site.id] = f"{site.name} ({mark})" if group[1:] else site.name
        return {gateway.id: labels[gateway.id] for gateway in self.gateways}

    @cached_property
    def working_gateway_ids(self) -> frozenset[str]:
        """The ids of the gateways that are switched on."""
        return frozenset(gateway.id for gateway in self.gateways if gateway.enabled)

    @property
    def catalogues(self) -> dict[str, ElementSets]:
        """The constellations' element sets, by the hash of their content."""
        return {
            constellation.elements.content_hash: constellation.elements
            for constellation in self.constellations
        }

    def outages_during(self, start_s: float, end_s: float = math.inf) -> list[Outage]:
        """Return the real outages that meet this span. One that is past is of no more interest."""
        return [o for o in self.outages if o.interval[1] > start_s and o.interval[0] < end_s]

    def describe(self, mutation: Mutation) -> str:
        """Put a what-if or a real outage into words, with this scene's labels for gateways."""
        return mutation.describe(self.gateway_labels)

    def describe_outages(self, start_s: float, end_s: float = math.inf) -> list[str]:
        return [*map(self.describe, self.outages_during(start_s, end_s))]

    def describe_what_ifs(self) -> list[str]:
        """Return a line for each what-if: first the mutations, and then the added assets."""
        added = (
            f"{'Gateway ' * isinstance(a, Gateway)}{a.name} is added" for a in self.injected_assets
        )
        return [*map(self.describe, self.mutations), *added]
