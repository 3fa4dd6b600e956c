"""The errors that name something a user can put right."""

from collections.abc import Iterable


class HandfulError(ValueError):
    """Bad data or settings. The message is one line that names the cause."""


class UnreadableImageError(HandfulError):
    """A file that does not hold a whole picture."""

    def reason(self, photo: object) -> str:
        """The message without the photo's path, for a reader who knows it by another name."""
        return str(self).rpartition(f"{photo}: ")[2]


class NotFoundError(HandfulError):
    """Something that was asked for by name, and is not there."""


def some(items: Iterable[object], limit: int = 5) -> str:
    """List the first few items, for a message that must stay short."""
    names = [str(item) for item in items]
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
