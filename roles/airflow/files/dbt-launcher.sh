#!/bin/sh
# Managed by lineage.stack. Runs dbt from the environment beside this folder, as dbt or as dbt-ol.
bin=$(CDPATH='' cd -P -- "${0%/*}/../dbt-env/bin" && pwd) || exit 127
export PATH="$bin:$PATH" PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}/opt/lineage-agent/src"
exec "$bin/python" -P -m lineage_agent.dbt "${0##*/}" "$@"
