"""The measured quantities: laws or paths, joined with transport."""
