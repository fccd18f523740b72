"""Formulas, models, landscapes, hypotheses and schedules."""
