"""Ask IPython what a cell means. Importing it is slow, so import this module only on demand.

IPython only splits the text into tokens here. Nothing is compiled or run.
"""

from collections.abc import Callable

from cutcard.core.errors import ConfigError

try:
    from IPython.core.inputtransformer2 import TransformerManager, cell_magic, leading_empty_lines
except ModuleNotFoundError:  # a students' kit comes without it
    raise ConfigError("reading this notebook needs IPython; run: pip install ipython") from None


def cleaned(lines: list[str]) -> list[str]:
    """Without the indentation and the prompts of code that was pasted in."""
    ended = [f"{line}\n" for line in lines]
    for transform in TransformerManager().cleanup_transforms:
        if transform is not leading_empty_lines:
            ended = transform(ended)
    return [line.removesuffix("\n") for line in ended]


def cell_as_call(lines: list[str]) -> str:
    """A cell that begins with %%, as the call of `get_ipython()` that it stands for."""
    call: str = cell_magic([f"{line}\n" for line in lines])[0]
    return call.removesuffix("\n")


def lines_as_calls(lines: list[str], may_read: Callable[[list[str]], bool]) -> list[str]:
    """With each magic, shell line and request for help as a call. Every line keeps its number.

    IPython reads all of the lines again for each one, so `may_read` is asked each time.
    """
    manager, ended = TransformerManager(), [f"{line}\n" for line in lines]
    while may_read(ended):
        try:
            changed, new = manager.do_one_token_transform(ended)
        except (SyntaxError, LookupError, ValueError, AssertionError, SystemError):
            break  # it would not run in a notebook either, and Python will say why
        if not changed or new == ended:
            break
        at = next((n for n, line in enumerate(new) if line != ended[n]), len(new))
        ended = [*new[: at + 1], *["\n"] * (len(ended) - len(new)), *new[at + 1 :]]
    return [line.removesuffix("\n") for line in ended]
