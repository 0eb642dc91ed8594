"""The errors that a caller can cause. Each message names the field, column, row or limit."""


class TagsiftError(ValueError):
    """Base of every error that the caller can put right."""


class InputError(TagsiftError):
    """The data or an option cannot be used as given."""


class LimitError(TagsiftError):
    """The request is past a stated limit. The message says what to reduce."""
