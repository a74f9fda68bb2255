"""One alert when a problem starts and one when it ends. Standard library only."""

from lineage_agent.base.shapes import ConfigError
from lineage_agent.monitoring.alerts.alerter import Alerter
from lineage_agent.monitoring.alerts.conditions import Fine, Problem
from lineage_agent.monitoring.alerts.config import AlertConfig, Email, Webhook, load_alert_config

__all__ = ["AlertConfig", "Alerter", "ConfigError", "Email", "Fine", "Problem", "Webhook", "load_alert_config"]
