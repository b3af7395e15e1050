"""The exception and the warning that dwalks raises."""


class InputError(ValueError):
    """The data or the options are wrong; the message says how."""


class DwalksWarning(UserWarning):
    """The call went on, but something in its input deserves a look."""
