"""Fits, criteria and what they decide."""
