"""`python -m verify` is the command `langevin-verify`."""

from verify.cli import main

main()
