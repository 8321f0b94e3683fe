import pytest
from hypothesis import HealthCheck, settings
from support import FLORIDA

import analysis

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# The folders, files and tests that `make check` leaves out. Each takes 15 seconds or more.
SLOW = (
    "tests/calibration/test_quickly.py",
    "tests/findings/test_challenges.py",
    "tests/fits/test_reference_studies.py",
    "tests/inference/test_sampler.py",
    "tests/questions/test_units.py::test_names_appear_only_with_publish",
    "tests/results/test_every_field.py",
    "tests/results/test_verify_and_diff.py",
    "tests/site/",
)


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses among them
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def florida():
    return analysis.fit(FLORIDA)
