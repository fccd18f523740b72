"""Renderings of the results, each a function of the results alone."""
