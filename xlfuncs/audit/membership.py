"""Whether the rows that our own report fitted are still the ones that it would take."""

import numpy as np

from xlfuncs.audit.record import GROUP_NOTE, Record
from xlfuncs.audit.results import Finding, shown
from xlfuncs.audit.trial import Data
from xlfuncs.stats import Indexes, Mask
from xlfuncs.summary.wording import count, listing
from xlfuncs.tables.strips import Strip, key

_MOST = 20  # Cells named.
_HEADER_ROWS = 50


def strays(record: Record, data: Data) -> list[Finding]:
    """The fitted rows that belong to another group now."""
    group = _group(record, data)
    if not group:
        return []
    column, is_member = group
    findings = []
    for row in data.y.rows[~is_member[data.y.rows]][:_MOST].tolist():
        area, found = column.area._replace(top=row, bottom=row), column.text(row) or None
        text = f"{area.text()} is {shown(found)}, so its row is no longer in the table's group."
        findings.append(Finding(area, found, None, text, "stale"))
    return findings


def passed_over(record: Record, data: Data) -> str:
    """A sentence on the complete rows that it has not fitted: amid its own, or in its group."""
    group = _group(record, data)
    if not (data.is_one_table and record.is_plain) or (record.group and not group):
        return ""
    usable = data.y.grid.usable[:, [each.index for each in data.columns]]
    is_complete: Mask = np.logical_and.reduce(usable, axis=1)
    is_complete[data.y.rows] = False
    rows: Indexes = np.flatnonzero(is_complete & group[1] if group else is_complete)
    rows = rows if group else rows[(rows > data.y.rows[0]) & (rows < data.y.rows[-1])]
    if not len(rows):
        return ""
    where = "in its group" if group else "amid them"
    numbers = f"row{'s' * (len(rows) > 1)} {listing(list(map(str, (rows + 1).tolist())))}"
    return f"Not covered: {count(len(rows), 'complete row')} {where} ({numbers})."


def _group(record: Record, data: Data) -> tuple[Strip, Mask] | None:
    """The whole column that the note names, and where it holds the level of most fitted rows."""
    sheet, note = data.y.grid.sheet, key(record.group).replace(" ", "")
    for at, texts in sheet.others.items() if note else []:
        for header in filter(None, texts[: min(data.y.rows[0], _HEADER_ROWS)].tolist()):
            if note.startswith(key(f"{GROUP_NOTE} {header} is").replace(" ", "")):
                column = data.y.grid.strip(at)
                codes = np.nan_to_num(column.categories[0], nan=-1)
                levels, counts = np.unique(codes[data.y.rows], return_counts=True)
                return column, codes == levels[counts.argmax()]
    return None
