import pytest

pytest.register_assert_rewrite("branch", "graph", "history", "stack")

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


@pytest.fixture(scope="module")
def gateway_connection(stack, tmp_path_factory):
    """Marquez's gateway, as an inventory that knows nothing else of that host would name it."""
    ca_cert = tmp_path_factory.mktemp("gateway") / "ca.pem"
    ca_cert.write_text(stack.run("solo", "cat /etc/lineage-stack/tls/ca.pem"))
    return {
        "url": f"https://{stack.address('solo')}:5443",
        "type": "marquez",
        "ca_cert": str(ca_cert),
        "token": stack.secret("solo", "gateway_token_1"),
        "reader": {"username": "admin", "password": stack.secret("solo", "gateway_admin_password")},
    }
