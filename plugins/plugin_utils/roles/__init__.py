"""One module or package for each role. ``registry`` describes what it holds."""
