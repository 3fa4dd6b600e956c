"""Methods, losses and networks by name: Handful's own, and those that a researcher adds.

Stored files hold only such names, so opening one never runs code that the user did not ask for.
"""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from typing import Generic, TypeVar

from handful.errors import HandfulError
from handful.own_code import code_fingerprint

log = logging.getLogger(__name__)

T = TypeVar("T")


class Registry(Generic[T]):
    def __init__(self, kind: str, built_in: Mapping[str, str]) -> None:
        """`built_in` gives each name's `module:attribute`, which is imported on first use."""
        self._kind, self._built_in = kind, built_in
        self._added: dict[str, T] = {}
        self.own_code: dict[str, str] = {}
        """For each that was added, a fingerprint that changes when its class is edited."""

    def add(self, name: str, thing: T, part: type | None = None) -> None:
        """`part` is the researcher's class, where `thing` only wraps it."""
        if name in self._built_in:
            raise HandfulError(f"'{name}' is a built-in {self._kind}; give yours another name")
        if name in self._added:  # a notebook may define it again
            log.warning(
                "The %s '%s' is registered again, and the later one counts", self._kind, name
            )
        self._added[name], self.own_code[name] = thing, code_fingerprint(part or thing)

    def __iter__(self) -> Iterator[str]:
        return iter([*self._built_in, *self._added])

    def __getitem__(self, name: str) -> T:
        if name in self._built_in:
            return resolve_name(f"handful.{self._built_in[name]}")
        if name not in self._added:
            raise HandfulError(
                f"unknown {self._kind} '{name}' (choose from {', '.join(self)}, "
                "or `register` your own, in Python or in a research command's --plugin)"
            )
        return self._added[name]


def load_plugins(files: Iterable[Path]) -> None:
    """Run Python files, so that they register what they define."""
    for path in files:
        spec = spec_from_file_location(f"plugin_{path.stem}", path)
        if not (spec and spec.loader and path.is_file()):
            raise HandfulError(f"the plugin {path} is not a Python file")
        sys.path.append(str(path.parent.absolute()))  # it may import the files beside it
        sys.modules[spec.name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
