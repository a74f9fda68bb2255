---
stack_environment: marquez
