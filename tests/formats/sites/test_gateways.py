import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subpoint.core.errors import InputError, LimitError
from subpoint.formats.intake import unpack
from subpoint.formats.sites.gateways import read_gateways
from subpoint.formats.sites.gateways_out import write_gateways_csv, write_gateways_geojson
from subpoint.formats.tables.delimited import AmbiguousColumnsError
from subpoint.scene.gateway import Band, Gateway

BOULDER = Gateway(name="Boulder", lat_deg=40.25, lon_deg=-105.2, height_m=1524)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("aws.geojson", 12),
        ("ksat.geojson", 36),
        ("provider-networks.csv", 117),
        ("starlink-gateways.csv", 307),
    ],
)
def test_real_lists_import_whole(shared_data, name, count):
    (incoming,) = unpack("list", (shared_data / "gateways" / name).read_bytes())
    found = read_gateways(incoming.text)
    assert (incoming.kind, len(found.gateways), found.rejected) == ("gateways", count, [])
    assert found.warnings == []
    assert sum(not each.enabled for each in found.gateways) == (93 if count == 307 else 0)
    assert count != 12 or found.gateways[0].bands == (Band(name="S"), Band(name="X"))


@pytest.mark.parametrize(
    "text",
    [
        "name,lat,lon,alt_m\nBoulder,40.25,-105.2,1524",
        "Heights in ft\nname,Latitude (y),Longitude (EPSG:4326),alt\nBoulder,N 40 15,W 105 12,5000",
        'name,lat,lon,elevation m\nBoulder,40.25,-105.2,"1,524"',
        "\ufeffOur sites, 2026\r\n\r\nDescription,LATITUDE,Lng,Height (km)\r\n"
        ",,,\r\nBoulder,40.25,254.8,1.524\r\n",
        "Station Name;Latitude (°N);Longitude (W);Elevation (ft)\nBoulder;40,25;105,2;5000",
        "site\tlatDeg\tlongDeg\tSite elevation\nBoulder\t40°15'00\"N\t105° 12′ W\t1524",
        'id, name, y, x, altitude\n7, "Boulder", N 40 15, −105.2, 5000 ft\nTotal,,40.25,-105.2,',
        "name,lat,lon,height\n,deg,deg W,km\nBoulder,4.025e1,105.2,1.524",
        "| Name | Lat | Lon | Alt |\n|---|---|---|---|\n| Boulder | 40.25 N | 105.2 W | 1524 m |",
        '[{"name": "Boulder", "latitude": "40.25", "longitude": -105.2, "altitude": 1524},]',
        '{"type": "Feature", "properties": {"Name": "Boulder", "elevation": 1524},'
        ' "geometry": {"type": "Point", "coordinates": [-105.2, 40.25, 0]}}',
    ],
    ids=lambda _: "",
)
def test_every_form_gives_the_clean_result(text):
    found = read_gateways(text)
    assert (found.gateways, found.rejected) == ([BOULDER], [])


def test_masks_antennas_and_empty_heights():
    text = 'Name,Lat,Lon,Alt,Min Elevation,Antenna_Count\n"Tromsø, NO",69.66,18.94,,5°,3'
    expected = Gateway(name="Tromsø, NO", lat_deg=69.66, lon_deg=18.94, mask_deg=5, antennas=3)
    assert read_gateways(text).gateways == [expected]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B;120,5;30;", "swapped"),
        ("B;15,4 E;78,2 N;", "swapped"),
        ("B;;30;", "Latitude is missing"),
        ("B;#REF!;30;", "not a number"),
        ("B;10°75';30;", "minutes"),
        ("B;-10 N;30;", "two ways"),
        ("B;10;400;", "lon_deg"),
        ("B;10,5;30;1.655", "thousands"),
        ("B;C;10;30;5", "more cells"),
        ('B;10;30;"5\nC;1;2;3', "quote"),
    ],
)
def test_a_bad_row_is_listed_with_its_line_and_cause(row, cause):
    found = read_gateways(f"name;lat;lon;alt\n\nA;1,5;120;\n{row}")
    assert [gateway.name for gateway in found.gateways] == ["A"]
    (rejection,) = found.rejected
    assert rejection.line == 4 and cause in rejection.reason


def test_swapped_columns_refuse_the_whole_list():
    with pytest.raises(InputError, match=r"swapped.*lines 3 and 4"):
        read_gateways("name,lat,lon\nSvalbard,15.4,78.2\nBoulder,-105.2,40\nSeoul,127,36.7")


def test_ambiguous_columns_come_with_a_preview_and_can_be_chosen():
    text = "name,lat,latitude,lon\nA,1,2,3"
    with pytest.raises(AmbiguousColumnsError) as caught:
        read_gateways(text)
    assert caught.value.choices == {"lat_deg": ["lat", "latitude"]}
    assert caught.value.preview == [["A", "1", "2", "3"]]
    assert read_gateways(text, {"lat_deg": "latitude"}).gateways[0].lat_deg == 2


def test_a_small_bare_elevation_could_be_a_height_or_a_mask():
    text = "name,lat,lon,elevation\nA,1,2,5"
    with pytest.raises(AmbiguousColumnsError):
        read_gateways(text)
    (gateway,) = read_gateways(text, {"mask_deg": "elevation"}).gateways
    assert (gateway.mask_deg, gateway.height_m) == (5, 0)


def test_an_unread_column_gets_a_warning():
    assert "Mask at night" in read_gateways("name,lat,lon,Mask at night\nA,1,2,5").warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("name,lat,lon\n", "no gateway"),
        ("Svalbard,78.2,15.4\nTroll,-72,2.5", "no header"),
        ("<html><body>Sign in</body></html>", "web page"),
        ('{"geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}}', "LineString"),
        (json.dumps({"crs": {"properties": {"name": "EPSG:3857"}}, "features": []}), "3857"),
    ],
)
def test_what_is_no_list_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        read_gateways(text)


def test_too_many_gateways_are_refused():
    with pytest.raises(LimitError, match="2,000"):
        read_gateways("name,lat,lon\n" + "A,1,2\n" * 2001)


names = st.sampled_from(
    ["=cmd|' /C calc'!A0", "'+1", "-", 'a,"b";\nc', "<b>שלום</b>", "{[,]}", "Total", "x" * 10_000]
)
gateways = st.builds(
    Gateway,
    name=names,
    lat_deg=st.floats(-90, 90),
    lon_deg=st.floats(-180, 180),
    height_m=st.floats(-500, 20_000) | st.just(1.655),
    mask_deg=st.floats(-5, 89),
    antennas=st.integers(1, 200),
    provider=names | st.just(""),
    bands=st.lists(
        st.builds(Band, name=names | st.just("X"), rate_mbps=st.none() | st.just(2.5)), max_size=2
    ),
    horizon=st.lists(st.tuples(st.floats(0, 360), st.floats(-5, 89)), max_size=3),
)


@given(st.lists(gateways, min_size=1, max_size=4))
def test_exports_read_back_unchanged(written):
    for write in (write_gateways_csv, write_gateways_geojson):
        assert read_gateways(write(written)).gateways == written


def test_a_formula_is_exported_as_text():
    assert "\n'=1+1," in write_gateways_csv([BOULDER.replace(name="=1+1")])


@pytest.mark.parametrize(
    "text",
    [
        "name,Latitude,N/S,Longitude,E/W\nA,33.51,S,70.26,W",
        "name,lat,lon,lat_hemisphere,lon_hemisphere\nA,33.51,70.26,South,West",
        "name,lat_deg,lat_min,lat_sec,lon_deg,lon_min,lon_sec\nA,-33,30,36,-70,15,36",
        "name;Lat;Min;Dir;Lon;Min;Dir\nA;33;30,6;S;70;15,6;W",
        "name,lat,lon,region,min\nA,-33.51,-70.26,North,5",
        "name,lat,lon,Ref\nA,-33.51,-70.26,GS-1",
        "name,lat,lon,lat_min,lat_max\nA,-33.51,-70.26,-35,-30",
    ],
)
def test_a_coordinate_may_be_spread_over_columns(text):
    [site] = read_gateways(text).gateways
    assert (site.lat_deg, site.lon_deg) == (-33.51, -70.26)


def test_columns_of_radians_are_not_taken_for_degrees():
    chosen = {"lat_deg": "lat (rad)", "lon_deg": "lon (rad)"}
    [site] = read_gateways(
        "name,lat (rad),lon (rad)\nA,0.7853981634,-3.1415926535", chosen
    ).gateways
    assert (site.lat_deg, site.lon_deg) == pytest.approx((45, -180))


def test_a_minus_under_a_header_marked_west_is_pointed_out():
    found = read_gateways("name,lat,Longitude (W)\nA,40,105.2\nB,40,-105.2")
    assert [site.lon_deg for site in found.gateways] == [-105.2, 105.2]
    assert "read as east (line 3)" in found.warnings[0]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("time,lat,lon", "2027-01-01T0{0}:00Z,5{0},3"),
        ("name,Timestamp (UTC),lat,lon", "MV Tern,2027-01-01 0{0}:00,5{0},3"),
        ("id,BaseDateTime,LAT,LON,SOG", "WP{0},2027-01-01T0{0}:00,5{0},3,12"),
    ],
)
def test_a_track_is_not_a_list_of_gateways(header, row):
    with pytest.raises(InputError, match="This is a track"):
        read_gateways("\n".join([header, *map(row.format, range(5))]))


def test_sites_may_have_a_time_of_their_last_update():
    rows = "".join(f"Site {n},2027-01-01 0{n}:00,5{n},3\n" for n in range(5))
    assert len(read_gateways(f"name,timestamp,lat,lon\n{rows}").gateways) == 5


def test_a_long_run_of_empty_rows_keeps_the_line_numbers():
    found = read_gateways("name,lat,lon\nA,1,2\n" + ",,\n" * 1_000_000 + "B,x,2\nC,3,4")
    assert ([each.name for each in found.gateways], found.rejected[0].line) == (
        ["A", "C"],
        1_000_003,
    )


def test_a_term_in_a_wrong_unit_rejects_its_row_and_words_leave_it_unstated():
    found = read_gateways("name,lat,lon,setup\nA,1,2,5 passes\nB,3,4,on request")
    assert [each.name for each in found.gateways] == ["B"]
    assert "must be in s" in found.rejected[0].reason and "on request" in found.warnings[0]
