"""Turns an inventory into typed settings, and refuses what cannot work.

The roles' argument specs give each variable's type and default. Each module in ``roles`` derives one
role's settings from those values.
"""
