"""The errors that bad input causes. Their messages are written for the user."""


class PlywiseError(Exception):
    """Something the user can put right. The message is one line and names the cause."""


class FileError(PlywiseError):
    """A file is missing, unreadable, unwritable, damaged or of the wrong kind."""


class PositionError(PlywiseError):
    """A position cannot be read or cannot be played from."""
