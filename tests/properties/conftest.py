import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st


@pytest.fixture
def for_all():
    """Runs a property on seeded sources of randomness, and shrinks the choices of a failure."""

    def for_all(holds, examples):
        @seed(1)
        @settings(
            max_examples=examples,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(st.randoms(use_true_random=False))
        def run(random):
            holds(random)

        run()

    return for_all
