"""Units and numbers in headers, rows of units, cells and fields. Arithmetic gives the truth."""

import io
import json

import pytest

from formats.desk import case, drop, rig_with
from subpoint.core.errors import InputError
from subpoint.core.quantities import read_quantity
from subpoint.formats.intake import unpack
from subpoint.formats.remarks import Remarks
from subpoint.formats.sites.bands import read_link
from subpoint.formats.sites.demand import read_demand
from subpoint.formats.sites.gateways import read_gateways
from subpoint.formats.sites.hardware import hardware_sheet, read_hardware
from subpoint.formats.sites.horizon import read_horizon
from subpoint.formats.sites.terms import read_terms


def only(rows, remarks):
    if remarks.rejected:
        raise remarks.nothing_read("row")
    (row,) = rows
    return row


def radio(text):
    return only(read_hardware(hardware_sheet(text), None, remarks := Remarks()), remarks).settings


def terms(text):
    return only(read_terms(text, None, remarks := Remarks()), remarks).terms


def offered_mbps(text):
    return sum(each.demand_mbps for each in read_demand(text, Remarks()))


@pytest.mark.parametrize(
    ("text", "wanted", "value"),
    [
        ("2 Gb/s", "Mbit/s", 2000),
        ("2 MB/s", "Mbit/s", 16),
        ("2 MBps", "Mbit/s", 16),
        ("2 MBPS", "Mbit/s", 2),
        ("9600 bit/s", "Mbit/s", 0.0096),
        ("10.8 GB per day", "Mbit/s", 1),
        ("8 Gb", "GB", 1),
        ("500mW", "dBW", -3.0103),
        ("37 dBm", "dBW", 7),
        ("30 dBm", "W", 1),
        ("10 dBd", "dBi", 12.15),
        ("68 °F", "K", 293.15),
        ("1.234.567,5 Hz", "kHz", 1234.5675),
        ("1 234,5", "m", 1234.5),
        ("0.5 [m**2]", "cm²", 5000),
        ("US$ 600/h", "money/min", 10),
        ("1:30:00", "min", 90),
    ],
)
def test_an_amount_is_converted(text, wanted, value):
    assert read_quantity(text, wanted) == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize(
    ("text", "wanted", "cause"),
    [
        ("2 furlongs", "m", "not a known unit"),
        ("2 MW", "dBW", "ambiguous in capitals"),
        ("2 GB", "Mbit/s", "must be in Mbit/s"),
        ("0 W", "dBW", "cannot be given in dBW"),
        ("50%", "money/pass", "an amount of money"),
        ("1,200", "Mbit/s", "could be 1200 or 1.200"),
        ("1,20,0", "", "not a number"),
        ("10-20", "m", "must be in m"),
    ],
)
def test_a_doubtful_amount_is_refused(text, wanted, cause):
    with pytest.raises(InputError, match=cause):
        read_quantity(text, wanted)


@pytest.mark.parametrize(
    ("name", "mbps"),
    [
        ("demand-symbol.csv", 3500),
        ("demand-unit-not-last.csv", 4500),
        ("demand-volume.csv", 36.505),
    ],
)
def test_a_demand_is_read_in_its_unit(name, mbps):
    assert offered_mbps(case(name)) == pytest.approx(mbps, rel=1e-4)


@pytest.mark.parametrize(
    ("header", "mbps"),
    [
        ("demand", 2),
        ("demand\n-,-,-,-", 2),
        ("Peak demand 2030", 2),
        ("Busy-hour traffic [Gbit/s]", 2000),
        ("demand_gbps_2030", 2000),
        ("Gbps demand", 2000),
        ("Gbps", 2000),
        ("Demand in kb/s", 0.002),
        ("Demand Tbps", 2e6),
        ("demand_gb_s", 2000),
        ("Demand (MB/s)", 16),
        ("Daily traffic (Gbit)", 2000 / 86_400),
        ("Demand (Gbps, peak)", 2000),
        ("Demand at dusk (Gbps)", 2000),
        ("Traffic Gbit per hour", 2000 / 3600),
        ("demand\n,,,Gb/s", 2000),
    ],
)
def test_a_unit_may_stand_anywhere_in_a_header(header, mbps):
    header = header if "\n" in header else f'"{header}"'
    assert offered_mbps(f"name,lat,lon,{header}\nA,6.5,3.4,2") == pytest.approx(mbps)


@pytest.mark.parametrize(
    "header",
    [
        "Demand (Erlang)",
        "demand_erlang",
        "Traffic (GB)",
        "Monthly traffic",
        "GB traffic",
        "Demand (x1000 Mbps)",
        "Demand (Mbps per user)",
        "Demand per user (Mbps)",
        "Demand (%)",
        "Demand (Mbps) x1000",
        "Gbps per user of demand",
        "demand_mbps\n,,,Gbps",
        "demand\n,,,Erlang",
    ],
)
def test_a_demand_in_an_unknown_or_unfit_unit_is_refused(header):
    with pytest.raises(InputError, match=r"must be in Mbit/s|two units"):
        offered_mbps(f"name,lat,lon,{header}\nA,6.5,3.4,2")


def test_a_column_of_units_serves_its_values():
    assert offered_mbps("name,demand,unit\nA,2,Gbps\nB,500,kbps") == 2000.5
    site = {"name": "A", "lat": 1, "lon": 2, "height": 1000, "height_unit": "ft"}
    for text in (json.dumps([site]), "name,height,lat,lon,Height unit\nA,1000,1,2,ft"):
        found = read_gateways(text)
        assert (found.gateways[0].height_m, found.unread) == (304.8, [])


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (case("radio-units-row.csv"), {"eirp_dbw": 7, "rate_mbps": 0.512}),
        (case("radio-grouped.csv"), {"frequency_ghz": 8.2125, "eirp_dbw": 14.5, "rate_mbps": 1200}),
        (
            case("radio-small-units.csv"),
            {"frequency_ghz": 0.4375, "power_dbw": -3.0103, "rate_mbps": 0.0096}
            | {"required_margin_db": 3},
        ),
        (
            "All rates in kbps\nsatellite,band,rate,EIRP\nA,S,512,7",
            {"rate_mbps": 0.512, "eirp_dbw": 7},
        ),
        ("Rates in kbps\nsatellite,band,rate_mbps\nA,S,2", {"rate_mbps": 2}),
        (
            "satellite,band,rate\nits name,a letter,the downlink's\n,,kbps\nA,S,512",
            {"rate_mbps": 0.512},
        ),
        (",,dBm\nsatellite,band,EIRP\nA,S,37", {"eirp_dbw": 7}),
        ("satellite,band,EIRP\n-,-,[dBm]\nA,S,37", {"eirp_dbw": 7}),
        ("satellite\tband\tfrequency_ghz\nA\tX\t8.212", {"frequency_ghz": 8.212}),
        ("satellite;band;Rate;EIRP\nA;X;1.200;14,5", {"rate_mbps": 1200, "eirp_dbw": 14.5}),
        (
            "gateway,band,Efficiency (%),G/T (dB/K)\nA,X,55,30",
            {"efficiency": 0.55, "g_over_t_db": 30},
        ),
        ("gateway,band,efficiency\n,,%\nA,X,55", {"efficiency": 0.55}),
    ],
    ids=lambda _: "",
)
def test_a_radio_is_read_in_its_units(text, settings):
    assert radio(text) == pytest.approx(settings, rel=1e-6)


@pytest.mark.parametrize("header", ["EIRP (dBµV)", "EIRP (dB)", "EIRP\n,,dBµV", "eirp_dbw\n,,dBm"])
def test_a_radio_in_an_unknown_unit_is_refused(header):
    with pytest.raises(InputError, match=r"must be in dBW|two units"):
        radio(f"satellite,band,{header}\nA,S,37")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (case("terms-units-row.csv"), {"price_per_min": 10, "setup_s": 120, "minimum_min": 3}),
        (
            "provider,Price (EUR/h),Price (€/pass)\nA,600,5",
            {"price_per_min": 10, "price_per_pass": 5},
        ),
        ("provider,price per minute (excl. VAT)\nA,CHF 1'200", {"price_per_min": 1200}),
        ("provider,price per minute\n,EUR/h\nA,€600", {"price_per_min": 10}),
        ("provider,Commitment (hours per month)\nA,2", {"committed_min_per_month": 120}),
        ("provider,Commitment (min/year)\nA,1200", {"committed_min_per_month": 100}),
        ("provider,Notice (weeks),setup\nA,1,0:02:00", {"notice_s": 604_800, "setup_s": 120}),
    ],
    ids=lambda _: "",
)
def test_terms_are_read_in_their_units(text, expected):
    assert terms(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (case("terms-percent.csv"), "an amount of money, not in “%”"),
        ("provider,cancellation_fee_pct\nA,50", "an amount of money"),
        ("provider,Price per minute (cents)\nA,50", "not a known unit"),
        ("provider,setup\nA,50\n,min\nB,2", "Line 3 gives other units"),
        ("provider,Minimum (passes)\nA,50", "must be in min"),
        ("provider,price per minute,currency\nA,5,EUR\nB,5,USD", "EUR and USD"),
    ],
    ids=lambda _: "",
)
def test_terms_in_another_unit_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        terms(text)


def workbook(*cells):
    import openpyxl

    book, out = openpyxl.Workbook(), io.BytesIO()
    for column, (header, value, shown_as) in enumerate([("provider", "A", "General"), *cells], 1):
        book.active.cell(1, column, header)
        book.active.cell(2, column, value).number_format = shown_as
    book.save(out)
    return unpack("a.xlsx", out.getvalue())[0].text


def test_a_workbook_s_texts_and_numbers_are_told_apart():
    grouped = {"price_per_min": 12.5, "price_per_pass": 1200, "committed_min_per_month": 5000}
    assert terms(case("terms-grouped.xlsx")) == grouped
    found = terms(workbook(("per minute", "12,5", "@"), ("per pass", 1.234, "General")))
    assert found == {"price_per_min": 12.5, "price_per_pass": 1.234}
    assert terms(workbook(("setup", 2, '0 "min"'))) == {"setup_s": 120}
    with pytest.raises(InputError, match=r"could be 1200 or 1\.200"):
        terms(workbook(("per minute", 12.5, "General"), ("per pass", "1.200", "@")))
    with pytest.raises(InputError, match="an amount of money"):
        terms(workbook(("cancellation fee", 0.5, "0%")))


def test_sites_bands_and_horizons_share_the_reader():
    (site,) = read_gateways("name,lat (rad),lon,Alt (yd),Mask (mrad)\nA,0.5,2,100,100").gateways
    assert (site.lat_deg, site.height_m, site.mask_deg) == pytest.approx((28.6479, 91.44, 5.72958))
    with pytest.raises(InputError, match="not a known unit"):
        read_gateways("name,lat,lon,Height (fathoms)\nA,1,2,100")
    assert read_horizon("az (gon),el (deg)\n0,1\n100,2\n200,3").points == [
        (0, 1),
        (90, 2),
        (180, 3),
    ]
    with pytest.raises(InputError, match="must be in °"):
        read_horizon("az,el (%)\n0,1\n100,2\n200,3")
    assert [read_link(each)[1] for each in ("UHF 9600 bps", "X 30 MB/s")] == [0.0096, 240]


async def test_a_dropped_table_reaches_the_scene_in_our_units():
    rig = await rig_with(case("sites.csv"))
    await drop(rig, case("terms-units-row.csv"))
    site = rig.workbench.scene.gateways[0]
    assert (site.setup_s, site.minimum_min) == (120, 3)


def test_years_are_mean_ones_in_days_and_a_window_of_a_year_is_whole_days():
    assert read_quantity("25 years", "days") == 25 * 365.25
    assert read_quantity("730.5 days", "years") == 2
    assert read_quantity("1 year", "hours") == 365 * 24


@pytest.mark.parametrize("wanted", ["days", "months", "years"])
@pytest.mark.parametrize("typed", ["1 year 6 months", "1yr 6mo", "18 months"])
def test_a_year_and_a_half_is_as_long_however_it_is_written(typed, wanted):
    assert read_quantity(typed, wanted) == read_quantity("1.5 years", wanted)


def test_days_beside_years_are_added_to_mean_years():
    assert read_quantity("1 year 10 days", "days") == 375.25
    assert read_quantity("1 year 12 hours", "hours") == 365 * 24 + 12
