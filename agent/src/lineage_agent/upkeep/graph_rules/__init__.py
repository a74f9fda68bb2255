"""Triggers in Marquez's database that keep its graph true as each event is stored."""
