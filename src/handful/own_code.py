"""Tell when a researcher has edited a loss or a network, whose old run then no longer stands."""

from collections.abc import Iterator
from types import CodeType, FunctionType

from handful.storage import fingerprint


def code_fingerprint(part: object) -> str:
    """Follows a class to the bases, functions and constants that it uses in its own package.

    It reads compiled code, which a notebook's classes have too, and which holds no comments.
    """
    package, seen = part.__module__.partition(".")[0], set()

    def describe(thing: object) -> Iterator[object]:
        if isinstance(thing, int | float | str):
            yield thing
        elif isinstance(thing, tuple | list):
            yield [list(describe(each)) for each in thing]
        elif isinstance(thing, CodeType):
            yield from (thing.co_code, thing.co_names, *describe(thing.co_consts))
        elif isinstance(thing, type | FunctionType) and thing not in seen:
            seen.add(thing)
            if str(thing.__module__).partition(".")[0] == package:
                yield from describe(_contents(thing))

    return fingerprint(*describe(part))


def _contents(thing: type | FunctionType) -> tuple[object, ...]:
    if isinstance(thing, type):
        members = vars(thing).items()
        kept = (each for name, each in members if callable(each) or not name.startswith("__"))
        return *thing.__bases__, *kept
    return thing.__code__, thing.__defaults__, *map(thing.__globals__.get, thing.__code__.co_names)
