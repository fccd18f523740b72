"""The compiled Euler kernel, its random numbers and its couplings."""
