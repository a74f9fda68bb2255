import pytest

pytest.register_assert_rewrite("graph", "history", "stack")

from history import History  # noqa: E402
from stack import Stack  # noqa: E402


@pytest.fixture(scope="module")
def stack(request):
    """The stack of the scenario in whose folder the test is."""
    return Stack(request.path.parents[1].name)


@pytest.fixture(scope="module")
def history(stack):
    """Of a stack on one host."""
    return History(stack)
