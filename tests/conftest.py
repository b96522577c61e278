import pytest
from hypothesis import HealthCheck, settings

import expwidgets as ew

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=120,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def digits():
    return ew.datasets.mnist(3, 8)


@pytest.fixture
def poster():
    return ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
