"""Figures. A chart says what to show, a scene where, and both the files and the HTML draw that."""
