"""The workings of lineage_agent.checks. A driver is imported only when a check connects with it."""
