"""Direct delivery: the stock HTTP transport, with the agent's TLS policy."""

from typing import Any

from openlineage.client.transport.http import HttpConfig, HttpTransport
from urllib3.util import Retry

from lineage_agent.base.requests_tls import TlsAdapter
from lineage_agent.base.web import tls_context


def http_transport(settings: dict[str, Any]) -> HttpTransport:
    """`settings` are the stock transport's, and `ca_cert`."""
    config = HttpConfig.from_dict({key: value for key, value in settings.items() if key != "ca_cert"})
    if config.url.startswith("https:"):
        retry = getattr(config, "retry", None)  # an Airflow that was there may have an older client
        config.adapter = TlsAdapter(tls_context(settings.get("ca_cert")), max_retries=Retry(**retry) if retry else 0)
    return HttpTransport(config)
