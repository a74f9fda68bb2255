---
marquez:
  hosts:
    graph:
