"""Managed by lineage.stack. A plugin with which the webserver fetches task logs from other hosts over TLS."""

import os

if os.environ.get("LINEAGE_STACK_LOG_TLS"):
    from lineage_agent.airflow_admin.log_tls import secure_client

    secure_client()
