"""An inventory as typed values for each host. The roles' argument specs give each variable's type and default."""
