"""The world's cities and countries by name. CREDITS.txt says whose data they are."""

from pathlib import Path

PACKAGE = "gazetteer"
"""A host must `require` this before a look-up. The page then fetches `FILE`."""
FILE = Path(__file__).with_name("places.zip")
CREDIT = "Cities: SimpleMaps, CC BY 4.0. Countries: Natural Earth."
