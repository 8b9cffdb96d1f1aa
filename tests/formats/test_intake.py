import gzip
import io
import zipfile

import pytest

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import FILE_BYTES
from subpoint.formats.intake import Incoming, is_workbook, kind_of, unpack
from subpoint.formats.sites.gateways import read_gateways
from subpoint.formats.sites.region import read_region
from subpoint.notes.exchange import notes_in

SITES = "name,lat,lon\nTromsø,69.66,18.94\n"
TLE = """1 24946U 97051C   09040.78448243  .00000153  00000-0  47668-4 0  4775
2 24946  86.3994 121.7028 0002288  85.1644 274.9812 14.34219863597336"""


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_the_encoding_is_told_from_the_content(encoding):
    assert unpack("a.tle", SITES.encode(encoding)) == [Incoming("a.tle", "gateways", SITES)]


def with_site(name, plain_rows):
    return "name,lat,lon\n" + "Plain,1,2\n" * plain_rows + f"{name},55.7,37.6\n"


@pytest.mark.parametrize("plain_rows", [0, 500])
def test_western_names_are_read_from_their_code_page(plain_rows):
    for name in ("Åre", "São Paulo", "Þórshöfn", "Île d’Yeu", "67°51’N", "Conceição", "Määränpää"):
        text = with_site(name, plain_rows)
        assert unpack("a.csv", text.encode("cp1252"))[0].text == text


@pytest.mark.parametrize("text", ["name,lat,lon\nУфа,54.7,56.0\n", "name,lat,lon\nA,1°,2°\n"])
def test_a_short_file_in_utf8_is_never_taken_for_another_encoding(text):
    assert unpack("a.csv", text.encode())[0].text == text


def test_a_russian_list_is_read_from_its_code_page():
    text = "name,lat,lon\nМосква,55.7,37.6\nДубна,56.7,37.2\nМедвежьи Озёра,55.9,38.0\n"
    assert unpack("a.csv", text.encode("cp1251"))[0].text == text


@pytest.mark.parametrize("name", ["Москва", "Уфа", "Київ", "ЦУП"])
def test_too_few_letters_to_tell_the_code_page_are_refused_and_never_garbled(name):
    with pytest.raises(InputError, match="Save it again as UTF-8"):
        unpack("a.csv", with_site(name, 500).encode("cp1251"))


def test_a_file_that_stops_within_a_character_keeps_its_encoding():
    assert unpack("a.csv", f"{SITES}ø".encode()[:-1])[0].text.startswith(SITES)


@pytest.mark.parametrize("damage", [lambda text: text[:-9], lambda text: text.replace("3,", "3")])
def test_broken_json_is_refused_with_its_line(damage):
    text = '[{"name": "A", "lat": 1, "lon": 2},\n{"name": "B", "lat": 3, "lon": 4}]'
    with pytest.raises(InputError, match="Line 2: the JSON is broken or cut off"):
        read_gateways(damage(text))


def test_comments_in_json_leave_the_line_numbers_alone():
    text = """/* Two
    sites */ [{"name": "A // B", "lat": 1, "lon": 2,}, // the first
    {"name": "C", "lat": 99, "lon": 200},]"""
    found = read_gateways(text)
    assert ([each.name for each in found.gateways], found.rejected[0].line) == (["A // B"], 3)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("A bulletin, with commas\n" + TLE, "elements"),
        ("CCSDS_OEM_VERS = 2.0", "ephemeris"),
        ('{"type": "FeatureCollection", "features": []}', "gateways"),
        ("Bookings\nSatellite;Gateway;Start (UTC);End_Time\n", "windows"),
        ('{"scene": {"lat_deg": "[{"}, "format": "subpoint.scenario"}', "subpoint"),
        ('<!doctype html><script type="application/json" id="subpoint-report">', "subpoint"),
        ('{"inner": {"format": "subpoint.scenario"}}', "unknown"),
        ("<html><body>403 Forbidden</body></html>", "unknown"),
        ("No GP data found", "unknown"),
        ("", "unknown"),
    ],
)
def test_the_kind_is_told_from_the_content(text, kind):
    assert kind_of(text) == kind


def test_archives_are_opened_and_their_litter_ignored():
    data = zipped({"in/a.gz": gzip.compress(TLE.encode()), "b": SITES, "__MACOSX/._b": "\0"})
    assert unpack("all", data) == [Incoming("a", "elements", TLE), Incoming("b", "gateways", SITES)]
    assert not is_workbook(data)


def test_a_workbook_gives_its_list_and_not_its_cover_sheet():
    import openpyxl

    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Sites")
    for row in (["Sites"], [], ["name", "lat", "lon"], ["Tromsø", 69.66, 18.94], ["Bad", "?", 1]):
        sheet.append(row)
    book.save(out)
    assert is_workbook(out.getvalue()) and is_workbook(zipped({"a.xlsx": out.getvalue()}))
    (incoming,) = unpack("sites.xlsx", out.getvalue())
    found = read_gateways(incoming.text)
    assert found.gateways == read_gateways(SITES).gateways and found.rejected[0].line == 5


def test_expansion_past_the_limit_is_refused():
    ten_megabytes = bytes(FILE_BYTES // 10)
    for data in (
        gzip.compress(ten_megabytes) * 50,
        zipped({f"{n}": ten_megabytes for n in range(11)}),
    ):
        with pytest.raises(LimitError, match="100 MB"):
            unpack("big", data)


def test_deep_and_crowded_archives_are_refused():
    data = TLE.encode()
    for _ in range(5):
        data = gzip.compress(data)
    with pytest.raises(LimitError, match="nested"):
        unpack("deep", data)
    with pytest.raises(LimitError, match="files"):
        unpack("crowded", zipped({f"{n}": "" for n in range(1001)}))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a": TLE})[:-30], "damaged"),
        (gzip.compress(TLE.encode())[:-12], "damaged"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
        (zipped({}), "nothing"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "XLSX"),
    ],
    ids=lambda _: "",
)
def test_unreadable_containers_are_refused_by_name(data, cause):
    with pytest.raises(InputError, match=cause):
        unpack("file", data)


@pytest.mark.parametrize("hiding", ["]" * 100, "// " + "]" * 100], ids=["stray", "in a comment"])
def test_closing_brackets_do_not_hide_deep_nesting(hiding):
    text = '{"name": "A", "lat": 1, "lon": 2}\n' + hiding + "\n" + '{"a":' * 90 + "1" + "}" * 90
    for read in (read_gateways, read_region):
        with pytest.raises(LimitError, match="nested"):
            read(text)


def test_a_zip_of_notes_is_held_to_the_rules_of_any_zip():
    data = bytearray(zipped({"CORE.md": "- Our mask is 10°."}))
    # The central directory's flag for a password.
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(InputError, match="has a password or a rare compression"):
        notes_in("notes.zip", bytes(data))
