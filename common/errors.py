"""Errors that users see as one line, each with its exit code."""


class SsslmsError(Exception):
    """An expected failure whose message names the cause."""

    exit_code = 2


class InputError(SsslmsError, ValueError):
    """A design, file or option cannot be used."""


class ToolError(SsslmsError):
    """An external tool is missing or did not finish."""


class CheckError(SsslmsError):
    """A check ran and failed."""

    exit_code = 1
