"""Gateways' terms: for one, for a provider's, or from a table."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import Frozen, GatewayName, ProviderName, References, validated
from subpoint.core.wording import counted, listed
from subpoint.formats.remarks import Remarks
from subpoint.formats.sites.bands import read_link
from subpoint.formats.sites.terms import TermsRow, read_terms
from subpoint.scene import edits
from subpoint.scene.billing import has_prices
from subpoint.scene.gateway import (
    AheadS,
    Band,
    ContactCount,
    Gateway,
    MinimumMin,
    MonthlyMin,
    PeriodS,
    Price,
    TurnaroundS,
)
from subpoint.scene.lookup import find_gateway, find_gateways, find_provider, folded, providers
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.source import (
    TableSource,
    import_outcome,
)
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.terms import gateway_terms, in_a_phrase, is_all, provider_terms
from subpoint.tools.tool import tool

GROUP = "Planning"

RULES = ("objective", "partial", "setup_s", "teardown_s", "min_contact_s", "daily_need_min")
_of_the_contract = partial(argument, section="Billing and notice")
_provider_limit = partial(argument, emptied=0, section="The provider's limits")


class _Terms(Frozen):
    setup_s: TurnaroundS | None = argument(None, synonyms="setup, set up, prepass")
    teardown_s: TurnaroundS | None = argument(None, synonyms="teardown, tear down, postpass")
    bands: References | None = argument(
        None, description='With Mbit/s, like "X 300". Or "any".', emptied=["any"]
    )
    price_per_min: Price | None = argument(
        None, "Price per minute", synonyms="per minute, a minute, min"
    )
    price_per_pass: Price | None = argument(
        None, emptied=0, synonyms="per pass, a pass, per contact"
    )
    price_to_cancel: Price | None = argument(None, emptied=0, synonyms="cancel, cancellation")
    round_up: bool | None = _of_the_contract(
        None,
        "Rounds up",
        description="Bills each contact in whole minutes.",
        choices={"true": "Yes, round up, rounded up", "false": "No, by the second, per second"},
    )
    minimum_min: MinimumMin | None = _of_the_contract(
        None, description="The least billed for a contact.", synonyms="minimum, at least", emptied=0
    )
    notice_s: PeriodS | None = _of_the_contract(
        None,
        description="Nothing is booked or moved at shorter notice.",
        hint="Like 24h. Nothing is booked or moved at shorter notice.",
        synonyms="notice, lead time, ahead, in advance",
        emptied=0,
    )
    cancel_period_s: PeriodS | None = _of_the_contract(
        None,
        "Cancelling period",
        description="A contact cancelled later is billed in full.",
        hint="Like 12h. A contact cancelled later is billed in full.",
        synonyms="cancelling period, cancellation period, cancel until",
        emptied=0,
    )
    committed_min_per_month: MonthlyMin | None = _of_the_contract(
        None,
        "Committed a month",
        "min",
        description="Paid for even if unused, across the provider.",
        synonyms="committed, commitment, a month, per month, monthly",
        emptied=0,
    )
    max_ahead_s: AheadS | None = _provider_limit(
        None,
        "Books ahead",
        description="At most this far. 0 lifts a limit. AWS's defaults are built in.",
        hint="Like 7d. 0 lifts a limit.",
        synonyms="booking horizon",
    )
    max_contact_min: MinimumMin | None = _provider_limit(
        None, "Longest contact", synonyms="longest contact"
    )
    max_contacts: ContactCount | None = _provider_limit(
        None, "Contacts booked at once", synonyms="quota"
    )
    max_booked_min: MonthlyMin | None = _provider_limit(None, "Time booked at once")
    cancel_until_s: PeriodS | None = _provider_limit(
        None,
        "Cancelling deadline",
        description="Nothing is cancelled or moved with less lead.",
        hint="Like 15m. Nothing is cancelled or moved with less lead.",
        synonyms="cancelling deadline",
    )
    antenna_mbps: float | None = argument(
        None,
        "An antenna's capacity",
        ge=0,
        le=1e9,
        description="For users' traffic. 0 for no limit.",
        emptied=0,
        section="Service to users",
    )
    clear_prices: bool = _of_the_contract(
        False, description="Forget the prices.", synonyms="clear price"
    )


class OfGateways(Frozen):
    gateway: GatewayName = argument(description='Or a provider, or "all".', suggestions=("all",))

    def chosen(self, scene: Scene) -> Sequence[Gateway]:
        is_every = folded(self.gateway) == "all" and all(g.id != "all" for g in scene.gateways)
        return scene.gateways if is_every else find_gateways(scene, [self.gateway])


class _OfProvider(Frozen):
    provider: ProviderName


class GatewayTerms(_Terms, OfGateways):
    pass


class ProviderTerms(_Terms, _OfProvider):
    pass


@tool(GROUP, "Gateway bands and prices", present=gateway_terms)
async def set_gateway_terms(context: Context, args: GatewayTerms) -> Outcome:
    """Set a gateway's set-up and tear-down times, bands, prices and notice. The rest stays.

    Synonyms: price, charge, tariff, cost per minute, setup time, teardown, turnaround, band, fee,
        cost per pass, dollar, euro, setup, cost, need setup, slew, prepass, postpass, bill, rate
        card, notice
    Examples: Svalbard charges 5 per minute
    """
    scene = context.scene
    chosen = args.chosen(scene)
    names = listed([scene.gateway_labels[gateway.id] for gateway in chosen]) or "no gateway"
    after, message, warnings = _set(scene, chosen, names, args)
    terms = gateway_terms(after, chosen[0].id) if len(chosen) == 1 else {}
    return Outcome(message, terms, warnings=warnings, scene=None if after == scene else after)


@tool(GROUP, "A provider's terms", present=provider_terms, listed_under="set_gateway_terms")
async def set_provider_terms(context: Context, args: ProviderTerms) -> Outcome:
    """Set prices, billing, notice and committed minutes at all of a provider's gateways.

    Synonyms: provider terms, provider price, contract, price, charge, tariff, cost per minute, fee,
        cost per pass, cost, bill, notice, need notice, committed minutes, round up, setup
    Examples: Set a provider's terms
    """
    scene = context.scene
    name = find_provider(scene, args.provider)
    chosen = providers(scene)[name]
    names = f"{name}, at {counted(len(chosen), 'gateway')}"
    after, message, warnings = _set(scene, chosen, names, args)
    terms = provider_terms(after, name)
    return Outcome(message, terms, warnings=warnings, scene=None if after == scene else after)


def _set(
    scene: Scene, chosen: Sequence[Gateway], names: str, args: _Terms
) -> tuple[Scene, str, list[str]]:
    """Set the terms of some gateways, and return the scene, a message and any warnings."""
    given = args.model_dump(include=set(_Terms.model_fields) - {"clear_prices"}, exclude_none=True)
    changes: dict[str, Any] = dict(given)
    if args.bands is not None:
        links = [] if is_all(args.bands) else [read_link(band) for band in args.bands]
        if any(minutes is not None for _, _, minutes in links):
            raise InputError("A gateway's band has a rate alone, like X 300.")
        changes["bands"] = [
            validated(Band, {"name": name, "rate_mbps": rate}) for name, rate, _ in links
        ]
    if args.antenna_mbps == 0:
        changes["antenna_mbps"] = None
    if args.clear_prices:
        cleared = dict.fromkeys(("price_per_min", "price_per_pass", "price_to_cancel"))
        changes, given = changes | cleared, given | cleared
    after = edits.set_terms(scene, {gateway.id: changes for gateway in chosen})
    if after.gateways == scene.gateways:
        return scene, f"Nothing changed in the terms of {names}.", []
    warnings = _idle_terms(after, {gateway.id for gateway in chosen})
    if overridden := [n for n in RULES if n in given and getattr(scene.plan, n, None) is not None]:
        warnings.append(
            f"The committed plan has its own {listed(overridden)}, "
            "which plans take until it is discarded."
        )
    return after, f"Set the terms of {names}: {in_a_phrase(_Terms, given)}.", warnings


def _idle_terms(scene: Scene, ids: set[str]) -> list[str]:
    """Return a warning if any of these gateways has terms that need a price, and no price."""
    idle = [
        scene.gateway_labels[gateway.id]
        for gateway in scene.gateways
        if gateway.id in ids
        and (gateway.cancel_period_s or gateway.committed_min_per_month)
        and not has_prices(gateway)
    ]
    text = f"Committed minutes and a cancelling period need a price, which {listed(idle)} lack"
    return [text + ("s." if len(idle) == 1 else ".")] if idle else []


@tool(GROUP, "Import providers' terms", edits=True, listed_under="set_gateway_terms")
async def import_terms(context: Context, args: TableSource) -> Outcome:
    """Import a table of prices and other terms, with a row for each provider or gateway.

    Synonyms: import terms, import price, load price, upload price, import rate card, price list,
        import tariff, price file
    Examples: Import a price list
    """
    scene, remarks = context.scene, Remarks()
    terms: dict[str, dict[str, float]] = {}
    lines: dict[tuple[bool, str], int] = {}
    imported = 0
    # A gateway's own row overrides its provider's, wherever it stands.
    for row in sorted(
        read_terms(args.content(context), args.columns, remarks), key=lambda r: bool(r.gateway)
    ):
        with remarks.rejecting(row.line):
            chosen = _gateways_of(scene, row)
            # This refuses a value that is out of its range.
            chosen[0].replace(**row.terms)
            if (first := lines.setdefault((bool(row.gateway), chosen[0].id), row.line)) != row.line:
                remarks.warn("rows repeat others", f"Line {row.line} overrides line {first}.")
            for gateway in chosen:
                terms.setdefault(gateway.id, {}).update(row.terms)
            imported += 1
    if not imported:
        raise remarks.nothing_read("row of terms")
    scene = edits.set_terms(scene, terms)
    message = f"Set the terms of {counted(len(terms), 'gateway')}, from {counted(imported, 'row')}."
    data = {"imported": imported, "gateways": len(terms), "unread": [*remarks.unread]}
    warnings = [*remarks.all_warnings, *_idle_terms(scene, set(terms))]
    return import_outcome(scene, remarks.rejected, message, data, warnings=warnings)


def _gateways_of(scene: Scene, row: TermsRow) -> list[Gateway]:
    """Return the gateway that a row of prices names, or all those of its provider."""
    if not row.provider:
        return find_gateways(scene, [row.gateway])
    provider = find_provider(scene, row.provider)
    own = providers(scene)[provider]
    if not row.gateway:
        return own
    return [find_gateway(scene, row.gateway, among=own)]
