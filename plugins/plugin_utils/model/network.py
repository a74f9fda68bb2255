"""How a host reaches the outside."""

from ...module_utils.host import paths
from ..inventory import addresses
from ..inventory.hosts import Host


def environment(host: Host) -> dict[str, str]:
    """The environment variables that send a download through the proxy and to the index."""
    for variable in ("stack_proxy", "stack_package_index"):
        if host[variable] and not addresses.parse(host[variable]):
            host.fault(f"{variable} is no URL. Write it with http:// or https://, and percent-encode its password.")
    for name in host["stack_no_proxy"]:
        host.require("stack_no_proxy", name, r"(?!.*://)\S+", "Write a list of names, domains or addresses.")
    found = {}
    if host["stack_proxy"]:
        direct = ",".join(["localhost", "127.0.0.1", "::1", *host["stack_no_proxy"]])
        found = {"http_proxy": host["stack_proxy"], "https_proxy": host["stack_proxy"], "no_proxy": direct}
    if host["stack_bundle"]:
        # uv has no variable that turns the index off. One that lists no project does the same.
        found |= {"UV_FIND_LINKS": str(paths.WHEELS), "UV_DEFAULT_INDEX": f"file://{paths.WHEELS}"}
    elif host["stack_package_index"]:
        found["UV_DEFAULT_INDEX"] = host["stack_package_index"]
    return found


def proxy(host: Host) -> dict[str, str]:
    return {name: value for name, value in environment(host).items() if name.endswith("_proxy")}
