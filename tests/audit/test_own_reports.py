import datetime

import numpy as np
import pytest

import xlfuncs
from tests.audit.synthetic import cells, data_rows, sample
from tests.audit.tampering import load
from tests.support import BASE, X, Y, write_book

CLEAN = data_rows(sample(24, 3))
GROUPED = [[*CLEAN[0], "Region"], *([*row, "NSE"[at % 3]] for at, row in enumerate(CLEAN[1:]))]
WIDE = data_rows(sample(40, 20), ["Sales", *(f"x{at}" for at in range(20))])
DAYS = [["Day", "Sales"], *([datetime.date(2024, 3, x), y] for x, y in zip(X, Y, strict=True))]
YEARS = [["Year", "Sales"], *zip(range(2001, 2026), sample(25, 1)[:, 0], strict=True)]
LEVELS = ["North", "north.", "a b", "ab", "A×B", "C:D"]
SPELT = [GROUPED[0], *([*row, LEVELS[at % 6]] for at, row in enumerate(CLEAN[1:]))]
PLAIN = {"y": "y", "x": "x"}
CASES = {
    "clean": (CLEAN, {}),
    "20 predictors": (WIDE, {}),
    "columns apart": (CLEAN, {"x": ["Staff", "Price"]}),
    "no intercept": (CLEAN, {"intercept": False}),
    "another level": (CLEAN, {"confidence": 0.9755}),
    "dates": (DAYS, {"x": "Day"}),
    "a cubic in years": (YEARS, {"x": "Year^3"}),
    "logs and a product": (CLEAN, {"y": "log(Sales)", "x": ["log(Staff)", "Price*Ads"]}),
    "dummies": (GROUPED, {"x": ["Price", "Region"]}),
    "levels spelt in several ways": (SPELT, {"x": ["Price", "Region"]}),
    "a product with such levels": (SPELT, {"x": "Region*Price"}),
    "groups": (GROUPED, {"x": "Price", "by": "Region"}),
    "perfect": ([["x", "y"], *([x, -x] for x in X)], PLAIN),
    "constant y": ([["x", "y"], *([x, 0.1] for x in X)], PLAIN),
    "two rows": (BASE[:3], PLAIN),
    "redundant": (
        [["x", "y", "z"], *([x, y, 2 * x] for x, y in BASE[1:])],
        {"y": "y", "x": ["x", "z"]},
    ),
    "a blank": ([*BASE[:3], [None, 5], *BASE[4:]], PLAIN),
    "a number as text": ([*BASE[:2], [2, " 4 "], *BASE[3:]], PLAIN),
    "a total": ([*BASE, [15, 25]], PLAIN),
}


def reported(folder, rows, **options):
    return xlfuncs.report(
        write_book(folder / "data.xlsx", rows), **{"y": "Sales", **options}
    ).outputs[0]


@pytest.mark.parametrize("case", CASES)
def test_a_fresh_report_is_verified(tmp_path, case):
    rows, options = CASES[case]
    audit = xlfuncs.check(reported(tmp_path, rows, **options))
    assert [block.verdict for block in audit.files[0].blocks] == ["verified"] * (
        3 if "by" in options else 1
    )
    assert audit.exit_status == 0
    assert "Not covered" not in audit.files[0].blocks[0].summary


def test_a_report_of_a_csv_file(tmp_path):
    path = tmp_path / "data.csv"
    np.savetxt(path, CLEAN[1:], "%.2f", ";", header=";".join(CLEAN[0]), comments="")
    assert xlfuncs.check(xlfuncs.report(path, "Sales").outputs).exit_status == 0


def test_the_reports_own_copies_of_the_data_do_not_hide_changes(tmp_path):
    report = load(reported(tmp_path, CLEAN))
    block = report.put("Data", 5, 0, 1.0).put("Data", 9, 0, 2.0).only()
    assert (block.verdict, cells(block)[:2]) == ("stale", ["Data!A6", "Data!A10"])
    assert report.delete("Data", 5, range(4), 24).only().verdict == "stale"
    block = report.put("Residuals", 4, 2, 1.5).only()
    assert (block.verdict, cells(block)) == ("edited", ["Residuals!C5"])


def test_a_change_in_one_group(tmp_path):
    report = load(reported(tmp_path, GROUPED, x="Price", by="Region")).put("Data", 4, 0, 1.0)
    verdicts = {sheet[0]: block.verdict for (sheet, _), block in report.check().items()}
    assert verdicts == {"N": "stale", "S": "verified", "E": "verified"}


def test_a_row_that_moved_to_another_group(tmp_path):
    report = load(reported(tmp_path, GROUPED, x="Price", by="region")).put("Data", 2, 4, "N")
    blocks = {sheet[0]: block for (sheet, _), block in report.check().items()}
    assert (blocks["S"].verdict, cells(blocks["S"])) == ("stale", ["Data!E3"])
    assert blocks["S"].corrected is None  # It would be the fit of the old group.
    assert blocks["N"].summary.endswith("Not covered: 1 complete row in its group (row 3).")
    assert "Not covered" not in blocks["E"].summary


def test_a_gap_that_was_filled_in_since(tmp_path):
    rows = [*CLEAN[:7], [CLEAN[7][0], None, *CLEAN[7][2:]], *CLEAN[8:]]
    block = load(reported(tmp_path, rows)).put("Data", 7, 1, 51.0).only()
    assert block.summary.endswith("Not covered: 1 complete row amid them (row 8).")


def test_a_backup_does_not_stand_in_for_the_cells_that_the_notes_name(tmp_path):
    path = write_book(tmp_path / "data.xlsx", CLEAN, Backup=CLEAN)
    report = load(xlfuncs.report(path, "Sales", sheet="Data").outputs[0])
    for row in range(1, len(CLEAN)):
        report = report.put("Data", row, 0, CLEAN[row][0] * 1.1)
    assert (report.only().verdict, report.only().source.y.sheet) == ("stale", "Data")
