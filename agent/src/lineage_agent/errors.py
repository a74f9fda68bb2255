"""The error that commands report without a traceback."""

__all__ = ["AgentError"]


class AgentError(Exception):
    """A fault that the user can put right. The message names the cause and what to do."""
