"""What the package raises and warns."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._records import Obstacle, SupportedPart


class Error(Exception):
    """Any failure of the library. Its message names the file, the place and the cause, and is safe to print."""


class NotFoundError(Error, LookupError):
    """No node, tensor, function, signature or meta graph has the name that was asked for."""


class FileError(Error, OSError):
    """The operating system refused. `errno` and `filename` are None where they are not known."""

    def __str__(self) -> str:
        return Exception.__str__(self)

    def __reduce__(self) -> tuple[Any, ...]:
        fields = {name: getattr(self, name) for name in ("errno", "strerror", "filename")}
        return type(self), self.args, fields | vars(self)


class UnsupportedError(Error):
    """The model is valid, but this cannot be done to it; as when a rewrite could not keep its results."""


class ExportError(UnsupportedError):
    """Some ops have no exact form in ONNX. `largest_part` says where to cut what `optimize` gives, to export most."""

    obstacles: "list[Obstacle]"
    largest_part: "SupportedPart | None"


class ModelWarning(UserWarning):
    """A call that succeeded had to drop or assume something."""


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        printable = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in message)
        warnings.warn(printable, ModelWarning, stacklevel=3)
