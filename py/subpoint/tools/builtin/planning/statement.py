"""A month's contacts with their outcomes and prices, to hold against a provider's invoice."""

import calendar
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from subpoint.bookings.names import find_booked_provider, gateway_ids_of
from subpoint.bookings.statement import CommittedUse, Site, Statement, StatementLine
from subpoint.core.arguments import argument
from subpoint.core.arrays import exact_sum
from subpoint.core.errors import InputError
from subpoint.core.times import from_unix, iso
from subpoint.core.values import Frozen, Name, ProviderName
from subpoint.core.wording import counted, figure, listed, shortened
from subpoint.formats.tables.writing import Row, Workbook, csv_lines
from subpoint.scene.billing import has_prices
from subpoint.tools.builtin.planning.commitment import GROUP
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import tool

_MONTH_FORMS = ("%Y-%m", "%Y/%m", "%m/%Y", "%m-%Y", "%m.%Y", "%B %Y", "%b %Y", "%Y-%m-%d")
_HEADER = (
    *("contact_id", "provider", "gateway", "antenna", "satellite_id", "satellite", "start", "end"),
    *("duration_s", "outcome", "reason", "billed_min", "price", "fees", "provider_id"),
)


class ExportStatement(Frozen):
    month: Name | None = argument(
        None, description="Like 2026-07, in UTC.", otherwise="this month", synonyms="month"
    )
    provider: ProviderName | None = argument(None, otherwise="all")
    format: Literal["csv", "xlsx"] = argument(
        "csv", choices={"csv": "CSV", "xlsx": "XLSX, excel, spreadsheet"}
    )


@tool(GROUP, "A month's statement", verb="Export", effect="exports", listed_under="export_bookings")
async def export_statement(context: Context, args: ExportStatement) -> Outcome:
    """Write a row for each contact of a month, with its outcome, billed minutes, price and fees.

    Gives the totals, the committed minutes used, and each site's success rate.

    Synonyms: statement, monthly statement, invoice, month bill, monthly bill, month account,
        success rate, billed minutes
    Examples: Export the monthly statement
    """
    scene, record = context.scene, context.record
    if not record.log:
        raise InputError("No plan has been committed, so there is nothing to account for.")
    year, month = _month(args.month) if args.month else time.gmtime(context.now_s)[:2]
    from_s = calendar.timegm((year, month, 1, 0, 0, 0))
    month_s = from_s, from_s + 86_400 * calendar.monthrange(year, month)[1]
    provider = find_booked_provider(scene, record, args.provider)
    gateway_ids = gateway_ids_of(scene, record, provider)
    statement = Statement(scene, record, month_s, gateway_ids, context.now_s)
    lines, name = statement.lines, f"{year}-{month:02}"
    totals, outcomes = _totals(statement), Counter(line.outcome for line in lines)
    content: str | bytes
    if args.format == "csv":
        content = csv_lines([_HEADER, *(_row(line, iso) for line in lines)])
    else:
        await context.host.require("openpyxl")
        content = await _workbook(context, statement, totals)
    tally = listed([f"{count:,} {outcome}" for outcome, count in outcomes.most_common()], 6)
    message = f"The statement of {name}{f' for {provider}' if provider else ''} has "
    message += f"{counted(len(lines), 'contact')}{f': {tally}' if lines else ''}. "
    message += f"{figure(totals['billed_min'], 1)} minutes are billed"
    if totals["total"] is not None:
        message += f", for {figure(totals['total'], 2)} in all"
        message += f", of which {figure(totals['fees'], 2)} are fees" if totals["fees"] else ""
    unpriced = sorted({line.terms.name for line in lines if line.price is None})
    return Outcome(
        f"{message}.",
        {"month": name, "provider": provider, "contacts": len(lines), "outcomes": dict(outcomes)}
        | totals
        | {"commitments": [use._asdict() for use in statement.commitments]}
        | {"sites": [site._asdict() for site in statement.sites]},
        [
            *(
                f"{use.provider}: {figure(use.used_min, 1)} of {figure(use.committed_min)} "
                f"committed minutes are used. The rest cost {figure(use.unused_cost, 2)}."
                for use in statement.commitments
            ),
            *(
                f"{site.gateway}: {site.success_percent:g}% succeeded, {site.flown:,} of "
                f"{counted(site.flown + site.failed, 'contact')}."
                for site in statement.sites
                if site.success_percent is not None
            ),
        ],
        [f"The total leaves out the gateways without prices: {listed(unpriced)}."]
        if unpriced and totals["total"] is not None
        else [],
        download=Download(f"statement {provider or ''} {name}", args.format, content),
    )


def _month(typed: str) -> tuple[int, int]:
    """Read a typed month as its year and its number."""
    for form in _MONTH_FORMS:
        with suppress(ValueError):
            return time.strptime(typed, form)[:2]
    raise InputError(f"month: “{shortened(typed)}” is no month. Write it like 2026-07.")


def _totals(statement: Statement) -> dict[str, Any]:
    """Add up a statement's minutes and money. The money is None if no prices are known."""
    lines = statement.lines
    price = exact_sum(line.price or 0 for line in lines)
    fees = exact_sum(line.fee for line in lines)
    unused = exact_sum(use.unused_cost for use in statement.commitments)
    has_money = fees or statement.commitments or any(has_prices(line.terms) for line in lines)
    money = {
        "price": price,
        "fees": fees,
        "unused_commitment_cost": unused,
        "total": price + fees + unused,
    }
    return {"billed_min": round(exact_sum(line.billed_min for line in lines), 2)} | {
        key: round(value, 2) if has_money else None for key, value in money.items()
    }


def _row(line: StatementLine, written: Callable[[int], Any]) -> Row:
    """Return a statement's line as a row of its file, with its times as `written` gives them."""
    contact, price = line.contact, line.price
    return (
        *(contact.contact_id, line.terms.provider, line.terms.name, contact.antenna),
        *(contact.satellite_id, line.satellite, written(contact.start_s), written(contact.end_s)),
        *(contact.end_s - contact.start_s, line.outcome, line.reason, round(line.billed_min, 3)),
        *(price and round(price, 2), round(line.fee, 2), contact.provider_id),
    )


async def _workbook(context: Context, statement: Statement, totals: dict[str, Any]) -> bytes:
    """Write a statement as a workbook, with sheets for its contacts and its totals."""
    book = Workbook("Contacts", [f"{n} (UTC)" if n in ("start", "end") else n for n in _HEADER])
    for first in range(0, len(statement.lines), 50):
        lines = statement.lines[first : first + 50]
        book.append(_row(line, lambda s: from_unix(s).replace(tzinfo=None)) for line in lines)
        await context.progress.advance(first / len(statement.lines))
    book.begin_sheet("Totals", [*totals])
    book.append([[*totals.values()]])
    book.begin_sheet("Sites", [*Site._fields])
    book.append(statement.sites)
    if statement.commitments:
        book.begin_sheet("Committed minutes", [*CommittedUse._fields])
        book.append(statement.commitments)
    return book.to_bytes()
