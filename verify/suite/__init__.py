"""Claims and checks: declaring, running, storing and comparing them."""
