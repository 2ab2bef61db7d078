class Error(ValueError):
    """Input that cannot be used. The message says why, and what to do."""

    __module__ = "cosen"


class DataWarning(UserWarning):
    """Something that puts a result in doubt."""

    __module__ = "cosen"
