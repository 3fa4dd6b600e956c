"""Data frames and Hugging Face data sets as tables, without importing their libraries."""

from collections.abc import Mapping
from typing import Any

from handful.data.tables import Table
from handful.errors import HandfulError, some


def is_frame(value: object) -> bool:
    return _is_data_set(value) or _is_splits(value) or hasattr(type(value), "columns")


def read_frame(frame: Any) -> Table:
    if _is_splits(frame):
        raise HandfulError(f"this data set has splits; give one of them: {some(frame)}")
    if _is_data_set(frame):
        return _read_data_set(frame)
    if any(getattr(getattr(frame, "index", None), "names", ())):  # pandas' `set_index("file")`
        frame = frame.reset_index(allow_duplicates=True)
    columns = [column for _, column in frame.items()] if hasattr(frame, "items") else frame
    return Table("the data frame", list(map(str, frame.columns)), list(zip(*columns, strict=True)))


def _is_data_set(value: object) -> bool:
    return isinstance(getattr(value, "features", None), Mapping)


def _is_splits(value: object) -> bool:
    return isinstance(value, Mapping) and _is_data_set(next(iter(value.values()), None))


def _read_data_set(data_set: Any) -> Table:
    features = dict(data_set.features)
    if hasattr(data_set, "with_format"):
        data_set = data_set.with_format(None)  # plain values, whatever a training loop asked for
    for name, feature in features.items():
        if hasattr(feature, "decode") and hasattr(data_set, "cast_column"):
            # Files take a tenth of the memory of their pixels, and keep their digests.
            data_set = data_set.cast_column(name, type(feature)(decode=False))
    rows = [[_named(row[name], features[name]) for name in features] for row in data_set]
    return Table("the data set", list(features), rows)


def _named(cell: Any, feature: object) -> object:
    """A class's name in place of its number. Photos with no label have the number -1."""
    if not (names := getattr(feature, "names", None)) or cell is None:
        return cell
    return names[int(cell)] if cell >= 0 else None
