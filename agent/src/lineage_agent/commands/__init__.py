"""One module for each command of lineage-agent.

A module's name is the command's, with "-" for "_", and its docstring is the help. It defines
``add_arguments(parser)`` and ``run(args)``, which returns the exit status or raises AgentError.
"""
