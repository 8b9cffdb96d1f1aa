import pytest

from subpoint.core.errors import InputError, LimitError
from subpoint.formats.kinds import kind_of
from subpoint.formats.remarks import Remarks
from subpoint.formats.sites.demand import read_demand

HEAD = "name,lat,lon,demand\n"
ROWS = "Lagos,6.5,3.4,3000\nAbuja,9.1,7.5,1000.5\n"


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        (HEAD + ROWS + "Total,15.6,10.9,4000.5\n", "“Total”, is no place"),
        (HEAD + ROWS.replace("\nAbuja", "\nSubtotal,,,3000\nAbuja"), "“Subtotal”"),
        (HEAD + ",deg,deg,Gbit/s\nLagos,6.5,3.4,3\nAbuja,9.1,7.5,1.0005\n", ""),
        (HEAD + 'Lagos,6.5,3.4,"3,000"\nAbuja,9.1,7.5,"1,000.5"\n', ""),
        (HEAD + "Lagos,6.5,3.4,3 000\nAbuja,9.1,7.5,1'000.5 Mbit/s\n", ""),
        ("name;lat;lon;traffic\nLagos;6,5;3,4;3.000\nAbuja;9,1;7,5;1.000,5\n", ""),
        ("City,Offered (Mbit/s)\nLagos,3000\nAbuja,1000.5\n", ""),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_demand(text, warned):
    remarks = Remarks()
    found = {each.name: each.demand_mbps for each in read_demand(text, remarks)}
    assert found == pytest.approx({"Lagos": 3000, "Abuja": 1000.5})
    assert [warned in each for each in remarks.warnings] == [True] * bool(warned)
    assert kind_of(text) == "demand"


def test_a_separator_that_no_coordinate_explains_is_refused():
    with pytest.raises(InputError, match=r"line 2.*thousands separator"):
        read_demand("name;demand\nLagos;3.000\n", Remarks())


def test_a_repeated_row_is_named():
    read_demand(HEAD + ROWS + "Lagos,6.5,3.4,3000\n", remarks := Remarks())
    assert remarks.warnings == ["The row of Lagos is repeated, and each counts."]


@pytest.mark.parametrize("header", ["population", "rate_mbps", "terminals"])
def test_a_list_of_sites_with_such_a_column_is_still_one(header):
    assert kind_of(f"name,lat,lon,{header}\n{ROWS}") == "gateways"


def test_a_first_place_without_values_is_no_row_of_units():
    with pytest.raises(InputError, match="line 2"):
        read_demand(HEAD + "New York,,,\n" + ROWS, Remarks())


def test_rows_of_totals_do_not_hide_that_a_table_is_too_long():
    with pytest.raises(LimitError, match="2,000 places, not 2,500"):
        read_demand(HEAD + (ROWS * 125 + "Subtotal,,,1\n") * 10, Remarks())
