import pytest

from subpoint.core.errors import InputError
from subpoint.scene.billing import cancelling_fee, contact_price, has_prices
from subpoint.scene.edits import add_gateways
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import find_provider, providers
from subpoint.scene.scene import Scene

SITE = Gateway(name="North", lat_deg=70, lon_deg=20)


@pytest.mark.parametrize(("seconds", "price"), [(70, 30), (300, 50), (301, 60)])
def test_a_contact_is_billed_by_the_rounded_up_minute_with_a_minimum(seconds, price):
    gateway = SITE.replace(price_per_min=10, round_up=True, minimum_min=3)
    assert contact_price(gateway, seconds) == price


def test_without_such_terms_it_is_billed_by_the_second():
    assert contact_price(SITE.replace(price_per_min=10, price_per_pass=7), 90) == 22


def test_a_gateway_has_no_price_unless_one_was_given():
    assert not has_prices(SITE)
    assert not has_prices(SITE.replace(price_to_cancel=5))
    assert has_prices(SITE.replace(price_per_min=3))
    assert has_prices(SITE.replace(price_per_min=0))


def test_cancelling_late_costs_the_full_price():
    gateway = SITE.replace(price_per_min=10, price_to_cancel=5, cancel_period_s=3600)
    assert [cancelling_fee(gateway, 300, lead_s) for lead_s in (3600, 3599, -1)] == [5, 50, 50]
    assert cancelling_fee(gateway.replace(cancel_period_s=0), 300, -1) == 5
    assert cancelling_fee(SITE.replace(cancel_period_s=3600), 300, 0) == 0


def test_a_provider_is_found_in_any_case():
    scene = add_gateways(Scene(), [SITE.replace(provider=p) for p in ("Aws", "KSAT", "AWS", "")])
    assert find_provider(scene, "aws") == "Aws"
    assert {name: len(own) for name, own in providers(scene).items()} == {"Aws": 2, "KSAT": 1}
    with pytest.raises(InputError, match=r"no provider “Leaf”\. Known: Aws and KSAT"):
        find_provider(scene, "Leaf")
