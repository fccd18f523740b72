"""The errors that the engine raises on purpose."""


class VerifyError(Exception):
    """The base of them all. The message is written for the user."""


class InputError(VerifyError, ValueError):
    """A model, file or argument is invalid, or past a stated limit."""


class Unresolved(VerifyError):
    """A value cannot be computed to a useful accuracy. A check that meets this is inconclusive."""


class PathOverflow(VerifyError, OverflowError):
    """A simulated path left the floating-point range."""
