"""Formulas: read from text, differentiated, evaluated and examined. None of this needs a model."""
