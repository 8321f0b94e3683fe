import pytest
from hypothesis import HealthCheck, settings
from support import FLORIDA

import analysis

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def florida():
    return analysis.fit(FLORIDA)
