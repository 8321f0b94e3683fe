import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.report.exhibits import numbers
from analysis.results.schema.estimates import Figures


def printed(quantity, value, error=0.0, field="estimate", **more):
    return numbers.estimate(Figures(quantity=quantity, mcse={field: error}, **{field: value}, **more), field).text


@pytest.mark.parametrize(
    ("quantity", "value", "error", "text"),
    [
        ("odds_ratio", 8.2612, 0.007, "8.26"),
        ("odds_ratio", 8.2612, 0.03, "8.3"),
        ("odds_ratio", 65.43, 2, "70"),
        ("odds_ratio", 9.9996, 0, "10.0"),
        ("odds_ratio", 0.002962, 0, "0.0030"),
        ("odds_ratio", 1e40, 1e39, ">1,000,000"),
        ("odds_ratio", 1e-40, 0, "<0.000001"),
        ("adjusted_rate", 0.99999, 0, ">99.9"),
        ("adjusted_rate", 0.4844, 0.002, "48"),
        ("risk_difference", -0.1271, 0.0001, "−12.7"),
        ("coefficient", -0.001, 0, "0.00"),
    ],
)
def test_digits_follow_the_monte_carlo_error(quantity, value, error, text):
    assert printed(quantity, value, error) == text


def test_a_precise_estimate_keeps_its_digits():
    assert printed("coefficient", 0.0000234, sd=0.000004) == "0.000023"


@given(st.floats(1e-300, 1e300), st.floats(0, 2))
def test_a_ratio_is_never_zero_or_infinite(value, relative):
    text = printed("odds_ratio", value, value * relative)
    assert re.fullmatch(r"[<>]?[\d,.]+", text)
    assert float(text.strip("<>").replace(",", "")) > 0


@given(st.floats(0, 1), st.floats(0, 0.1))
def test_a_probability_is_never_none_or_certain(value, error):
    assert 0 < float(printed("odds_ratio", value, error, "p_greater").strip("<>")) < 1
    assert 0 < float(printed("probability", value, error).strip("<>")) < 100


def test_a_limit_that_rounds_to_no_effect_shows_its_side():
    assert numbers.interval(Figures(quantity="odds_ratio", lower=1.002, upper=3.0)).text == ">1.00 to 3.00"


@pytest.mark.parametrize(
    ("sd", "text"), [(2 * 2**0.5, "1/256 to 256"), (0.171 * 2**0.5, "1/1.6 to 1.6"), (0.004, "1/1.008 to 1.008")]
)
def test_a_prior_as_a_range_of_odds_ratios(sd, text):
    assert numbers.odds_range(sd) == text


def test_a_precise_ratio_near_one_keeps_the_digits_that_tell_it_from_one():
    assert printed("odds_ratio", 0.999972, lower=0.99996, upper=0.999984) == "0.999972"
