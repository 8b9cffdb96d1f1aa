"""A rate card: a table of terms, with a row for each provider or gateway."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from subpoint.core.errors import InputError
from subpoint.core.limits import GATEWAYS
from subpoint.core.units import CURRENCY_CODES
from subpoint.core.wording import listed
from subpoint.formats.kinds import kind_of, refuse_other_kinds
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.sites.gateway_headers import MEASURED, TERMS, ranks
from subpoint.formats.sites.term_cells import term_from
from subpoint.formats.tables.delimited import find_sheet, header_words
from subpoint.formats.tables.headings import stated_cells, with_units
from subpoint.formats.text import label, tidied

_MOST_ROWS = 2 * GATEWAYS
_CURRENCY = re.compile(rf"[$€£¥]|\b(?:{CURRENCY_CODES.replace(' ', '|')})\b", re.IGNORECASE)
_DOLLARS = {"CAD", "AUD", "NZD", "SGD"}
_CODES = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY"}


@dataclass(frozen=True)
class TermsRow:
    line: int
    provider: str
    gateway: str
    """The gateway that the row names, or "" if it applies to all of the provider's gateways."""
    terms: dict[str, float]


def read_terms(text: str, chosen: Mapping[str, str] | None, remarks: Remarks) -> list[TermsRow]:
    """Read a rate card's rows, each for a provider or a gateway. Bad rows go to `remarks`."""
    sheet = find_sheet(tidied(text), ranks)
    sheet = sheet and with_units(sheet, ranks, MEASURED)
    columns = sheet.columns(ranks, ("provider", "name", *TERMS), (), chosen) if sheet else {}
    if not (sheet and columns.keys() & {"provider", "name"} and columns.keys() & set(TERMS)):
        if kind_of(text) != "gateways":
            refuse_other_kinds(text, "terms")
        raise InputError(
            "This is not a table of terms. It needs a column “provider” or “gateway”, and some of "
            f"{listed(TERMS, len(TERMS))}."
        )
    currencies = [n for n, header in enumerate(sheet.headers) if "currency" in header_words(header)]
    remarks.leave_unread(sheet.others([*columns.values(), *currencies]))
    lines = sheet.all_rows(remarks, _MOST_ROWS, "terms")
    priced = [index for field, index in columns.items() if field.startswith("price")] + currencies
    _refuse_two_currencies(
        [row[index] for row in (sheet.headers, *(cells for _, cells in lines)) for index in priced]
    )
    stated, mark = stated_cells(sheet, lines, columns, MEASURED)
    rows = []
    for line, given in stated:
        provider, gateway = (label(given.pop(field, "")) for field in ("provider", "name"))
        with remarks.rejecting(line):
            terms = {
                field: term_from(field, cell, sheet.headers[columns[field]], mark)
                for field, cell in given.items()
            }
            if not (terms and (provider or gateway)):
                raise RecordError(
                    "It names no provider or gateway." if terms else "It has no term."
                )
            rows.append(TermsRow(line, provider, gateway, terms))
    return rows


def _refuse_two_currencies(texts: list[str]) -> None:
    found = {
        currency.upper() for text in texts for currency in _CURRENCY.findall(text.replace("_", " "))
    }
    # Beside the code of another dollar, a dollar sign is that dollar.
    found -= {"$"} if found & _DOLLARS else set()
    if len(codes := sorted({_CODES.get(currency, currency) for currency in found})) > 1:
        raise InputError(f"The prices are in {listed(codes)}. Convert them to one currency.")
