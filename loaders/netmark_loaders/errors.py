"""The root of netmark's exceptions. It is defined here because the loaders are the lowest layer."""


class NetmarkError(ValueError):
    """An error that the user can correct. Its message names the cause and the remedy.

    A message writes options as Python keywords in backticks (`min_score`, `replace=True`), and
    commands as calls (`Store.fetch('go')`). The CLI rewrites both in its own syntax.
    """


class InputError(NetmarkError):
    """A file, table or download cannot be read as the requested kind of input."""
