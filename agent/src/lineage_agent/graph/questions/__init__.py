"""Answers from the graph: what is downstream of a dataset or column, what is upstream, and why it is stale."""
