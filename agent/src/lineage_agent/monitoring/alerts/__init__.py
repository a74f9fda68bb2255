"""The workings of lineage_agent.alerts. Standard library only."""
