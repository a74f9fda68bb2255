"""One alert when a problem starts and one when it ends. Standard library only."""

from lineage_agent.alerts.alerter import Alerter
from lineage_agent.alerts.conditions import Fine, Problem
from lineage_agent.alerts.config import AlertConfig, Email, Webhook, load_alert_config
from lineage_agent.shapes import ConfigError

__all__ = ["AlertConfig", "Alerter", "ConfigError", "Email", "Fine", "Problem", "Webhook", "load_alert_config"]
