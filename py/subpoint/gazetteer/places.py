"""Finds the cities and countries that have a typed name, the largest first."""

import difflib
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from subpoint.core.wording import listed
from subpoint.gazetteer import FILE
from subpoint.gazetteer.locators import locator_centre_deg
from subpoint.scene.lookup import folded

_LONGEST = 120
_WORD = re.compile(r"[^\W_]+")
_SILENT = re.compile(r"['’‘ʻ`]|\.(?=\w\b|\W|$)")
_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "ł": "l", "đ": "d", "ı": "i", "ð": "d", "þ": "th"})
_SHORT_FORMS = {"saint": "st", "fort": "ft", "mount": "mt", "the": "", "and": ""}


class NamedPlace(NamedTuple):
    name: str
    country: str
    country_code: str
    state: str
    lat_deg: float
    lon_deg: float
    """The position is that of a city's centre, or of the middle of a country's largest part."""
    population: int
    is_country: bool = False

    @property
    def kind(self) -> str:
        return "country" if self.is_country else "city" if self.country else "locator"


def key_of(text: str) -> str:
    """Fold a name's case, accents and punctuation, so that `St. John's` equals `saint johns`."""
    if text.isascii() and text.isalpha():
        return text.lower()
    words = _WORD.findall(_SILENT.sub("", folded(text).translate(_LETTERS)))
    return " ".join(filter(None, (_SHORT_FORMS.get(word, word) for word in words)))


class Gazetteer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._countries = json.loads(archive.read("countries.json"))
        self._state_codes = json.loads(archive.read("states.json"))
        # Rows stay text until they are asked for, which halves the time to load.
        self._rows: dict[str, list[str]] = defaultdict(list)
        for row in archive.read("cities.tsv").decode().split("\n"):
            cells = row.split("\t")
            for key in {key_of(name) for name in (cells[0], *cells[6:])}:
                self._rows[key].append(row)
        self._codes: dict[str, list[str]] = defaultdict(list)
        for code, country in self._countries.items():
            for key in {key_of(name) for name in (country["name"], *country["aliases"])}:
                self._codes[key].append(code)

    def find(self, typed: str) -> list[NamedPlace]:
        """Return the places called `London`, `London, Canada` or `JO59jw`, countries first."""
        if centre_deg := locator_centre_deg(code := typed.strip()):
            return [NamedPlace(code[:4].upper() + code[4:].lower(), "", "", "", *centre_deg, 0)]
        typed = typed[:_LONGEST].replace("(", ", ").rstrip(") ")
        key = key_of(typed)
        if found := [*self._countries_called(key), *self._cities_called(key)]:
            return found
        for name, rest in _splits(typed):
            if found := [c for c in self._cities_called(key_of(name)) if self._lies_in(c, rest)]:
                return found
        return []

    def cities(self, typed: str) -> list[NamedPlace]:
        """Return the cities of a name.

        A country's name gives only its own city, as Singapore does.
        """
        found = self.find(typed)
        codes = {place.country_code for place in found if place.is_country}
        cities = [place for place in found if not place.is_country]
        return [city for city in cities if city.country_code in codes] if codes else cities

    def nearest(self, typed: str) -> list[str]:
        """Return the labels of up to four places whose names begin or are spelt like `typed`."""
        key = key_of(typed[:_LONGEST].partition(",")[0])
        pool = [known for known in (*self._codes, *self._rows) if known[:1] == key[:1]]
        near = [known for known in pool if len(key) > 3 and known.startswith(key)][:3]
        near += difflib.get_close_matches(key, pool, 3, 0.8)
        found = (place for known in near for place in self.find(known)[:1])
        return [*dict.fromkeys(map(self.label, found))][:4]

    def label(self, place: NamedPlace) -> str:
        """Return a text for which `find` gives this place first."""
        if place.is_country:
            return place.name
        countries = [city.country for city in self._cities_called(key_of(place.name))]
        state = place.state if countries.count(place.country) > 1 else ""
        return ", ".join(filter(None, (place.name, state, place.country)))

    def settled(self, found: Sequence[NamedPlace]) -> str:
        """Name the place taken and the others, as in `London, United Kingdom; also Canada`."""
        first, *others = found
        if first.kind == "locator":
            return f"Maidenhead square {first.name}"
        where = [
            other.state or other.name if other.country == first.country else other.country
            for other in others
            if not (other.is_country and other.country == first.country)
        ]
        return self.label(first) + (f"; also {listed([*dict.fromkeys(where)])}" if where else "")

    def outline(self, country: NamedPlace) -> list[Any]:
        """Return a country's GeoJSON polygons, the largest first."""
        return list(json.loads(self._archive.read(f"outlines/{country.country_code}.json")))

    def _cities_called(self, key: str) -> list[NamedPlace]:
        rows = (row.split("\t") for row in self._rows.get(key, ()))
        return [
            NamedPlace(name, self._countries[code]["name"], code, state, float(y), float(x), int(n))
            for name, code, state, y, x, n, *_ in rows
        ]

    def _countries_called(self, key: str) -> list[NamedPlace]:
        """Return the countries of a folded name, without the territories that have no outline."""
        countries = ((code, self._countries[code]) for code in self._codes.get(key, ()))
        return [
            NamedPlace(
                own["name"], own["name"], code, "", own["centre"][0], own["centre"][1], 0, True
            )
            for code, own in countries
            if "centre" in own
        ]

    def _lies_in(self, city: NamedPlace, rest: str) -> bool:
        """Return whether `rest` names a city's state, its country or both.

        A code counts in capitals, or after a comma.
        """
        country = self._countries[city.country_code]
        codes = {self._state_codes.get(city.state, ""), *country["codes"]}
        may_be_code = rest.isupper() or "," in rest
        known = [city.state, country["name"], *country["aliases"]]
        keys = {
            key_of(spelling)
            for spelling in (*known, *codes)
            if spelling in known or spelling[3:] or may_be_code
        }
        parts = [(rest,), *_splits(rest.lstrip(", "))]
        return any(all(key_of(words) in keys - {""} for words in part) for part in parts)


def _splits(text: str) -> Iterator[tuple[str, str]]:
    """Yield a text split in two at each gap between words, from the last gap to the first."""
    for gap in reversed([*re.finditer(r"[,\s]+", text)]):
        yield text[: gap.start()], text[gap.start() :]


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer(zipfile.ZipFile(FILE))
