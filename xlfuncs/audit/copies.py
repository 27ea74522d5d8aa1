"""Where one copy of the data is intact: has another, which may be the source, been changed?"""

from operator import lt
from typing import NamedTuple

import numpy as np

from xlfuncs.audit.grid import Column
from xlfuncs.audit.lookalikes import near_values, same_headers
from xlfuncs.audit.rounding import ARITHMETIC
from xlfuncs.audit.search import Search
from xlfuncs.audit.trial import Data
from xlfuncs.stats import Floats


class Rival(NamedTuple):
    data: Data
    changes: int  # Rows that differ, or that only one copy has.
    is_favoured: bool  # Whether it is likelier than the intact copy to be the source, or nearer.


def altered_copy(search: Search, data: Data) -> Rival | None:
    """The likeliest table that is these data with a few rows changed, deleted or put in."""
    is_plotted = not search.rank(data).is_not_plotted
    grids = [grid for grid in search.grids if grid.sheet.name in search.home or not is_plotted]
    rivals = [_rival(search, data, each, True) for each in same_headers(data, grids)]
    rivals += [_rival(search, data, each, False) for each in near_values(data, grids)]
    return min(
        filter(None, rivals),
        key=lambda each: (search.rank(each.data), search.distance(each.data)),
        default=None,
    )


def _rival(search: Search, old: Data, new: Data, has_headers: bool) -> Rival | None:
    n, rows = len(old.y.rows), len(new.y.rows)
    few = max(3, n // 5)
    if abs(rows - n) > few or np.array_equal(old.values, new.values):
        return None
    ours, theirs = search.rank(old), search.rank(new)
    if theirs > ours and (theirs[0] > ours[0] or not any(map(lt, theirs, ours))):
        return None  # The charts speak for the intact copy, or something does and nothing against.
    lost, gained = _unshared(old, new)
    if not 0 < max(lost, gained) <= few or lost > n / 3 + 1 or (rows != n and lost and gained):
        return None
    # With nothing else to go by, what differs in several cells may be another variable.
    if rows == n and not has_headers and theirs >= ours and _changed_cells(old, new) > 1:
        return None
    if _is_part_of_intact(old, new):
        return None
    is_nearer = theirs == ours and search.distance(new) < search.distance(old)
    is_uncleaned = not lost  # The intact data are these, less some rows.
    is_derived = _lacks_only_duplicates(old, new) or new.goes_on > old.goes_on
    if theirs >= ours and (is_uncleaned or (is_derived and not is_nearer)):
        return None
    return Rival(new, max(lost, gained), theirs < ours or is_nearer)


def _changed_cells(old: Data, new: Data) -> int:
    return int((abs(new.values - old.values) > ARITHMETIC * abs(old.values)).sum())


def _unshared(old: Data, new: Data) -> tuple[int, int]:
    """How many rows only the old data have, and how many only the new."""
    keys, sides = np.unique(np.concatenate([_keys(old), _keys(new)]), return_inverse=True)
    before, after = sides[: len(old.y.rows)], sides[len(old.y.rows) :]
    surplus = np.bincount(before, minlength=len(keys)) - np.bincount(after, minlength=len(keys))
    return int(surplus[surplus > 0].sum()), -int(surplus[surplus < 0].sum())


def _lacks_only_duplicates(old: Data, new: Data) -> bool:
    return np.array_equal(np.unique(_keys(old)), np.sort(_keys(new)))


def _is_part_of_intact(old: Data, new: Data) -> bool:
    """Whether no row is missing after all, when the table is read on past its first or last."""
    n = len(old.y.rows)
    length = n + (len(new.y.rows) == n)
    for end, offsets in (0, np.arange(length)), (-1, np.arange(1 - length, 1)):
        y, *xs = (Column(each.grid, each.index, each.rows[end] + offsets) for each in new.columns)
        fit = all(each.rows[0] >= 0 and each.rows[-1] < len(each.grid.usable) for each in (y, *xs))
        if fit and not _unshared(old, Data(y, tuple(xs)))[0]:
            return True
    return False


def _keys(data: Data) -> Floats:
    """One number for each row, to 13 digits or so: a copy may have lost its last ones."""
    mantissas, exponents = np.frexp(data.values)
    weights = np.sqrt(np.arange(2.0, len(mantissas) + 2))[:, None]
    return ((np.rint(mantissas * 2.0**36) + exponents * 0.37) * weights).sum(axis=0)
