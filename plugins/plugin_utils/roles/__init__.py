"""One module for each role. ``registry`` describes what such a module holds."""
