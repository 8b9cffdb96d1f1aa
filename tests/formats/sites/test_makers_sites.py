"""Sites and horizons as other programs write them. The minutes are Skyfield's, at 0.25 s."""

import json

import pytest

from formats.desk import drop, rig_with, sample
from subpoint.core.errors import InputError
from subpoint.formats.intake import kind_of
from subpoint.formats.sites.gateways import read_gateways
from subpoint.formats.sites.gateways_out import write_gateways_csv, write_gateways_geojson
from subpoint.formats.sites.horizon import read_horizon
from subpoint.scene.gateway import Band, Gateway

HILLTOP = Gateway(name="Hilltop", lat_deg=47.07, lon_deg=15.44, height_m=490, mask_deg=7)
PLACE = {"latitude": 47.07, "longitude": 15.44, "altitude": 490}
POINT = {"type": "Point", "coordinates": [15.44, 47.07, 490]}
MASK = [(0, 4), (90, 12.5), (180, 25), (360, 4)]


def kml(placemark):
    return f"<kml xmlns='urn:kml'><Folder><Placemark>{placemark}</Placemark></Folder></kml>"


async def passes_at(rig, gateway):
    rows = (await rig.call("find_passes", gateways=[gateway]))["tables"]["passes"]["rows"]
    return len(rows), pytest.approx(sum(row["duration_s"] for row in rows) / 60, abs=0.05)


@pytest.mark.parametrize(
    "horizon",
    [
        "0:5; 90:5; 90:40; 180:40; 180:5; 360:5",
        "360:5; 180:5; 180:40; 90:40; 90:5; 0:5",
        "90:40; 180:40; 180:5; 90:5",
    ],
)
async def test_a_wall_stays_a_wall_wherever_the_survey_starts(horizon):
    site = f"name,lat,lon,height_m,mask_deg,horizon\nRooftop,48.20,11.60,520,0,{horizon}"
    assert await passes_at(await rig_with(sample("fleet.tle"), site), "Rooftop") == (15, 100.81)


async def test_satnogs_stations_keep_their_masks_and_bands_and_name_the_rest():
    rig = await rig_with(sample("fleet.tle"))
    answer = await drop(rig, sample("stations-satnogs.json"))
    assert await passes_at(rig, "Valley Club") == (8, 29.39)
    assert await passes_at(rig, "Harbour School") == (14, 113.86)
    assert [g.bands[0].name for g in rig.workbench.scene.gateways] == ["UHF", "VHF"]
    assert "“antenna.frequency_max”" in answer["warnings"][0] and "id" in answer["unread"]


@pytest.mark.parametrize(
    ("content", "unread"),
    [
        ({"v": 2, "stations": [{"name": "Hilltop", "location": PLACE, "min_el": 7}]}, ["v"]),
        ({"Hilltop": PLACE | {"mask": 7}}, []),
        ([{"name": "Hilltop", "site": {"geo": PLACE}, "limits": {"min_elevation": 7}}], []),
        ([{"name": "Hilltop", "location": POINT, "horizon": 7, "a": {"b": [{"c": 1}]}}], ["a.b.c"]),
        (
            [{"name": "Hilltop", **PLACE, "mask": 7, "contact": {"name": "Ada", "height": 2}}],
            ["contact.name", "contact.height"],
        ),
        (
            [{"name": "Hilltop", **PLACE, "altitude": {"value": 0.49, "unit": "km"}, "mask": 7}],
            [],
        ),
        (
            {"note": "{", "nets": [{"owner": "N", "sites": [{"id": "Hilltop", **PLACE, "el": 7}]}]},
            ["note", "nets.owner"],
        ),
        (
            {
                "type": "FeatureCollection",
                "features": [
                    {
                        "type": "Feature",
                        "geometry": POINT,
                        "properties": {"name": "Hilltop", "elevation_floor": 7, "agl": 14},
                    }
                ],
            },
            ["agl"],
        ),
        (
            "# Our sites\n# name,lat,lon,alt,mask,x9\nHilltop,47.07,15.44,490,7,\n#Old,1,2,3,4,",
            ["x9"],
        ),
        ("# name lat lon alt mask\nHilltop  47.07 15.44 490 7", []),
        (
            kml(
                "<name>Hilltop</name><description><![CDATA[<html><body>]]></description>"
                "<LookAt><longitude>1</longitude><latitude>2</latitude></LookAt>"
                "<ExtendedData><Data name='mask'><value>7</value></Data></ExtendedData>"
                "<Point><coordinates> 15.44, 47.07,490 </coordinates></Point>"
            ),
            ["LookAt", "description"],
        ),
        (
            "<gpx><wpt lat='47.07' lon='15.44'><ele>490</ele><name>Hilltop</name>"
            "<extensions><mask>7</mask></extensions></wpt></gpx>",
            [],
        ),
        ("[QTH]\nDESCRIPTION=Hilltop\nLAT=47.07\nLON=15.44\nALT=490\nMASK=7\nWX=LOWG", ["WX"]),
    ],
    ids=lambda _: "",
)
def test_every_key_is_read_or_named(content, unread):
    text = content if isinstance(content, str) else json.dumps(content)
    found = read_gateways(text)
    assert (kind_of(text), found.gateways, found.rejected) == ("gateways", [HILLTOP], [])
    assert found.unread == unread
    assert all(f"“{key}”" in found.warnings[-1] for key in unread)


@pytest.mark.parametrize(("west", "lon_deg"), [("105.0", -105), ("-15.4", 15.4), ("344.6", 15.4)])
def test_west_is_positive_for_predict(west, lon_deg):
    [site] = read_gateways(f"N0CALL\n 39.75\n {west}\n 1610\n").gateways
    assert (site.name, site.lat_deg, site.lon_deg, site.height_m) == (
        "N0CALL",
        39.75,
        lon_deg,
        1610,
    )


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ('[{"name": "A", "lat": 1, "lon": 2}, {"name": "B"}]', "B: Latitude is missing"),
        ('[{"lat": 1, "lon": 2}, {"name": "B", "position": [1, 2]}]', "comes first"),
        ('{"A": {"lat": 1, "lon": 2}, "A": {"lat": 3, "lon": 4}}', "more than once"),
        ("name,lat,lon\nA,1,2\n# B,3,4", "comment"),
        ("name,lat,lon,price_per_min\nA,1,2,on request", "not read"),
        (
            kml(
                "<Point><altitudeMode>relativeToGround</altitudeMode>"
                "<coordinates>1,2,30</coordinates></Point>"
            ),
            "above the ground",
        ),
    ],
    ids=lambda _: "",
)
def test_nothing_is_dropped_without_a_word(text, word):
    found = read_gateways(text)
    assert word in " ".join([*found.warnings, *(each.reason for each in found.rejected)])


@pytest.mark.parametrize(
    "cell", ["S 2; X 300", "S 2,0 / X 300 Mbit/s", "S:2000 kbps, X (0.3 Gbit/s)", "S 2 and X=300"]
)
def test_a_band_may_have_its_rate(cell):
    [site] = read_gateways(f'name,lat,lon,bands\nA,1,2,"{cell}"').gateways
    assert site.bands == (Band(name="S", rate_mbps=2), Band(name="X", rate_mbps=300))


def test_terms_are_read_in_their_units_and_exported():
    text = "name,lat,lon,Setup (min),teardown,Price per min\nA,40,5,5,45 s,$9\nB,1,2,,,"
    sites = read_gateways(text).gateways
    assert (sites[0].setup_s, sites[0].teardown_s, sites[0].price_per_min) == (300, 45, 9)
    for write in (write_gateways_csv, write_gateways_geojson):
        assert read_gateways(write(sites)).gateways == sites


async def test_two_providers_share_a_site_and_each_updates_its_own():
    header = "name,lat,lon,provider,bands,mask\nPunta Arenas,-52.94,-70.87,"
    rig = await rig_with(header + "KSAT,S;Ka,5", header + "AWS,X 500,5")
    answer = await drop(rig, header + "aws,X,8")
    assert answer["changes"] == ["Punta Arenas: mask from 5° to 8°; provider from AWS to aws."]
    ksat, aws = rig.workbench.scene.gateways
    assert (ksat.provider, len(ksat.bands), ksat.mask_deg) == ("KSAT", 2, 5)
    assert aws.bands == (Band(name="X", rate_mbps=500),)


@pytest.mark.parametrize(
    "text",
    [
        "stk.v.11.0\n# WrittenBy STK\nBEGIN AzElMask\n\tNumberOfPoints 4\nBEGIN AzElMaskData\n"
        "0 4\n9.0e+01\t12.5\n180 25\n360 4\nEND AzElMask",
        "azimuth,elevation\n0,4\n90,12.5\n180,25\n360,4",
        "El (deg);Az (deg)\n4;0\n12,5;90\n25;-180\n4;360",
        "# A skyline\n00 4\n90 12,5\n180  25\n360 4\n",
        "0,4\r\n90,12.5\r\n180,25\r\n360,4",
    ],
    ids=lambda _: "",
)
def test_every_mask_file_gives_the_same_horizon(text):
    assert (kind_of(text), read_horizon(text).points) == ("horizon", MASK)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("BEGIN AzElMask\nNumberOfPoints 5\nBEGIN AzElMaskData\n0 4\n90 1", "cut off"),
        ("4 0\n12 90\n25 180", "Line 3"),
        ("0 0.1\n3.14 0.2\n6.28 0.1", "radians"),
        ("az,el\n0,5\n#DIV/0!,5", "Line 3"),
        ("site,az,el\nA,0,5\nB,90,5", "several sites"),
    ],
)
def test_a_mask_that_would_be_misread_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_horizon(text)


async def test_a_mask_goes_to_the_gateway_that_is_named(rig):
    answer = await rig.call("import_horizon", gateway="Troll", text="0 4\n90 90\n180 -8")
    troll = next(each for each in rig.workbench.scene.gateways if each.name == "Troll")
    assert troll.horizon == ((0, 4), (90, 89.99), (180, -5))
    assert "2 points moved" in answer["warnings"][0] and "still applies" in answer["warnings"][1]
