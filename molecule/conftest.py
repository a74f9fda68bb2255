import pytest

from stack import Stack


@pytest.fixture(scope="module")
def stack(request):
    """The stack of the scenario in whose folder the test is."""
    return Stack(request.path.parents[1].name)
