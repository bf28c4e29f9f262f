"""The exceptions that reach users."""


class HipportError(Exception):
    """A wrong call, unreadable input or a missing tool. The command line prints it as one line and exits with 2."""


class BuildError(HipportError):
    """A compiler or the linker rejected a program. The text is its output, and the command line exits with 1."""
