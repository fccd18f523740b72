"""Text and mathematics, parsed once and set in LaTeX, in HTML or as plain Unicode."""
