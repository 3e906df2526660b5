"""The error that users are meant to read."""


class TagwrightError(Exception):
    """Says in one line what failed, with which value, and the fix. The command line prints it without a traceback."""
