import pytest

pytest.register_assert_rewrite("graph", "history", "stack")

from stack import Stack  # noqa: E402


@pytest.fixture(scope="module")
def stack(request):
    """The stack of the scenario in whose folder the test is."""
    return Stack(request.path.parents[1].name)
