"""What a cell holds, sorted in bulk: the same kinds for formula arguments and for files."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from operator import countOf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlfuncs.errors import ExcelError
from xlfuncs.stats import Floats

Kinds = NDArray[np.uint8]
BLANK, NUMBER, DATE, TEXT, BOOLEAN, ERROR = range(6)
UNCALCULATED = 6  # Only in files: a formula that was saved without its value.

_DAY = timedelta(days=1)
_EPOCH = datetime(1899, 12, 30)
_NUMPY_TIMES = (np.datetime64, np.timedelta64)
DAYS_BEFORE_1904 = 1462
FIRST_DATE = 366  # A smaller serial number is a time of day or a duration, in practice.


def classify(cells: Sequence[Any], date1904: bool = False) -> tuple[Floats, Kinds]:
    """Each cell's number (NaN unless it is a number or a date) and its kind."""
    count = len(cells)
    if count and type(cells[0]) is float and countOf(map(type, cells), float) == count:
        numbers = np.fromiter(cells, float, count)
        return numbers, (numbers == numbers).view(np.uint8)  # NUMBER is 1, and BLANK 0.
    kinds = np.frombuffer(bytearray(map(_KINDS.__getitem__, map(type, cells))), np.uint8)
    objects = np.fromiter(cells, object, count)
    numbers = np.full(count, np.nan)
    plain, dates = kinds == NUMBER, kinds == DATE
    numbers[plain] = objects[plain]
    if dates.any():
        numbers[dates] = [serial(each, date1904) for each in objects[dates]]
    kinds[(plain | dates) & np.isnan(numbers)] = BLANK
    return numbers, kinds


class _Kinds(dict[type, int]):
    """By type. A look-up here takes half as long as a cached call, and there is one per cell."""

    def __missing__(self, cell_type: type) -> int:
        return self.setdefault(cell_type, _kind(cell_type))


_KINDS = _Kinds()


def _kind(cell_type: type) -> int:
    if issubclass(cell_type, bool | np.bool_):
        return BOOLEAN
    if issubclass(cell_type, (date, time, timedelta, *_NUMPY_TIMES)):
        return DATE
    if issubclass(cell_type, Real | Decimal):
        return NUMBER
    if issubclass(cell_type, ExcelError) or cell_type.__name__ == "CellError":  # python-calamine's.
        return ERROR
    return BLANK if cell_type.__name__ in ("NoneType", "NAType") else TEXT


def serial(moment: Any, date1904: bool = False) -> float:
    """A date, time or duration as the number that Excel keeps for it."""
    if moment != moment:
        return np.nan
    if isinstance(moment, _NUMPY_TIMES):
        moment = moment.astype(f"{moment.dtype.char}8[us]").item()
    if isinstance(moment, datetime):
        days = (moment.replace(tzinfo=None) - _EPOCH) / _DAY
    elif isinstance(moment, date):
        days = float(moment.toordinal() - _EPOCH.toordinal())
    elif isinstance(moment, time):
        return (datetime.combine(_EPOCH, moment, None) - _EPOCH) / _DAY
    else:
        return moment / _DAY
    if date1904:
        return days - DAYS_BEFORE_1904
    return days - 1 if 0 < days < 61 else days  # Excel counts a 29 February 1900.


def date_text(number: float, date1904: bool = False) -> str:
    """A serial number as an ISO date, with its time if it has one; a small one as hours."""
    minutes = round(number * 1440) if abs(number) < 2_958_465 - DAYS_BEFORE_1904 else -1
    if minutes < 0:
        return f"{number:g}"
    if number < FIRST_DATE:
        return f"{minutes // 60:02}:{minutes % 60:02}"
    moment = _EPOCH + timedelta(DAYS_BEFORE_1904 * date1904, minutes=minutes)
    return moment.isoformat(" ", "minutes").removesuffix(" 00:00")


def as_text(cell: Any) -> str:
    """A header or category as a person reads it: 2024, not 2024.0, and no stray spaces."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return "" if cell is None else " ".join(str(cell).split())
