"""SQL that finds the bin of a number, a date, or flags of 0 and 1."""

import math
import sys
from collections.abc import Sequence

import numpy as np

from ...data.features import Binary, Binned, Group
from .description import Factor, cuts_of, zone_rules
from .sql_text import case, literal, step

Branches = list[tuple[str, int | None]]

_ZEROS = "('0', '0.0', 'false')"
_ONES = "('1', '1.0', 'true')"


def _gap_bin(factor: Factor[Binned]) -> int | None:
    return factor.fallback if factor.gap is None else factor.gap


def _may_hold_booleans(feature: Binned) -> bool:
    """Whether training had only 0, 1 and gaps, as a Boolean column with gaps has."""
    return feature.thresholds == (1,) and feature.common_values == (0, 1) and not feature.special


def _flag_with_gaps_bin(factor: Factor[Binned], cell: str) -> str:
    """The cell is read as text, since DuckDB and PostgreSQL do no arithmetic on Booleans."""
    text = f"CAST({cell} AS TEXT)"
    zero = factor.bin_of[0]
    one = factor.bin_of[1]
    return case(
        [
            (f"coalesce(lower({text}), '') IN ('', 'nan', '-nan')", _gap_bin(factor)),
            (f"{text} IN {_ZEROS}", zero),
            (f"{text} IN {_ONES}", one),
            (f"ltrim(ltrim({text}, '-'), '.0123456789') <> '' OR ltrim({text}, '-.') = ''", None),
            (f"CAST({text} AS DOUBLE PRECISION) >= 1", one),
            ("TRUE", zero),
        ]
    )


def number_bin(factor: Factor[Binned], cell: str) -> str:
    if _may_hold_booleans(factor.feature):
        return _flag_with_gaps_bin(factor, cell)
    branches: Branches = []
    if _gap_bin(factor) is not None:
        text = f"CAST({cell} AS TEXT)"
        branches.append((f"coalesce({text}, '') = ''", _gap_bin(factor)))
        branches.append((f"{cell} - {cell} <> 0 AND lower({text}) = 'nan'", _gap_bin(factor)))
    # This refuses infinity, NaN and text. The plus keeps SQLite from comparing as text.
    largest = sys.float_info.max
    branches.append((f"{cell} IS NULL OR +{cell} NOT BETWEEN {-largest} AND {largest}", None))
    for code, value in factor.feature.special_values.items():
        branches.append((f"{cell} = {literal(code)}", factor.bin_of[value]))
    cuts = cuts_of(factor.feature, factor.bins)
    if factor.feature.follows_dtype:
        # An old file reads these as the threshold in a float32 column, and as less in any other.
        forms = {float(np.float32(cut.start)): cut.start for cut in cuts}
        branches += [(f"{cell} = {literal(form)}", None) for form in forms if form < forms[form]]
    for index, cut in reversed(list(enumerate(cuts, start=1))):
        condition = f"{cell} >= {literal(cut.start)}"
        if cut.float32_form is not None:
            condition += f" OR {cell} = {literal(cut.float32_form)}"
        branches.append((condition, index))
    return case([*branches, ("TRUE", 0)])


def _first_microsecond(start: float) -> int:
    """The first microsecond whose seconds, as a float, reach the start."""
    microsecond = math.floor(start * 1e6) - 64
    while microsecond / 1e6 < start:
        microsecond += 1
    return microsecond


def date_bin(factor: Factor[Binned], cell: str, date: str) -> str:
    """`date` is the cell's row of `ew_dates`."""
    branches: Branches = [(f"coalesce(CAST({cell} AS TEXT), '') = ''", _gap_bin(factor))]
    rules = zone_rules(factor.feature)
    if rules["needs_zone"]:
        branches.append((f"{date}.zone = ''", None))
    if rules["only_utc"]:
        branches.append((f"{date}.zone NOT IN ('', '+00', '+00:00')", None))
    cuts = cuts_of(factor.feature, factor.bins)
    for index, cut in reversed(list(enumerate(cuts, start=1))):
        branches.append((f"{date}.microsecond >= {_first_microsecond(cut.start)}", index))
    return case([*branches, (f"{date}.microsecond IS NOT NULL", 0)])


def _flag(cell: str, zero: object, one: object, unknown: object) -> str:
    """The cell is read as text, since no other type takes Booleans and numbers alike."""
    text = f"CAST({cell} AS TEXT)"
    branches = [(f"{text} IN {_ZEROS}", zero), (f"{text} IN {_ONES}", one)]
    if unknown is not None:
        is_whole = f"ltrim({text}, '-0123456789') IN ('', '.0') AND ltrim({text}, '-0.') <> ''"
        branches.append((f"{cell} IS NULL OR ({is_whole})", unknown))
    return case(branches)


def flags_bin(factor: Factor[Binary | Group], cells: Sequence[str]) -> str:
    if isinstance(factor.feature, Binary):
        return _flag(cells[0], factor.bin_of[0], factor.bin_of[1], factor.fallback)
    unknown = None if factor.fallback is None else "?"
    pattern = " || ".join(_flag(cell, "0", "1", unknown) for cell in cells)
    branches: Branches = [
        (literal("".join(map(str, flags))), factor.bin_of[value])
        for value, flags in enumerate(factor.feature.truth.astype(int).tolist())
    ]
    if factor.fallback is None:
        return case(branches, pattern)
    known = case([*branches, ("''", -1)], f"coalesce({pattern}, '')")
    return f"nullif(coalesce({known}, {factor.fallback}), -1)"


def distinct_texts(cells: Sequence[str]) -> str:
    selects = (f"SELECT DISTINCT CAST({cell} AS TEXT) AS cell FROM ew_rows AS r" for cell in cells)
    return "  " + "\n  UNION ".join(selects)


def date_steps(cells: Sequence[str]) -> list[str]:
    """The tables up to `ew_dates`. The databases share no date function, so this is arithmetic."""
    shape = "stamp"
    for digit in "123456789":
        shape = f"replace({shape}, '{digit}', '0')"
    stamps = """
  SELECT cell, CASE length(cell) WHEN 7 THEN cell || '-01 00:00' WHEN 10 THEN cell || ' 00:00'
    ELSE replace(replace(cell, 'T', ' '), 'Z', '+00') END AS stamp
  FROM ew_date_cells"""
    shapes = f"""
  SELECT cell, stamp, ltrim(substr(stamp, 17), ':.0123456789') AS zone,
    {shape} AS shape
  FROM ew_stamps"""
    parts = """
  SELECT cell, zone,
    CAST(substr(stamp, 1, 4) AS BIGINT) AS y, CAST(substr(stamp, 6, 2) AS BIGINT) AS m,
    CAST(substr(stamp, 9, 2) AS BIGINT) AS d, CAST(substr(stamp, 12, 2) AS BIGINT) AS h,
    CAST(substr(stamp, 15, 2) AS BIGINT) AS mi,
    CAST(substr(replace(substr(substr(stamp, 1, size), 18), '.', '') || '00000000', 1, 8)
      AS BIGINT) AS us,
    CAST(substr(zone, 1, 1) || '1' AS BIGINT) * (60 * CAST('0' || substr(zone, 2, 2) AS BIGINT)
      + CAST('0' || substr(zone, 5, 2) AS BIGINT)) AS ahead
  FROM (SELECT *, length(stamp) - length(zone) AS size FROM ew_shapes) AS sized
  WHERE (size IN (16, 19) OR size > 20)
    AND substr(shape, 1, size) = substr('0000-00-00 00:00:00.000000000', 1, size)
    AND substr(shape, size + 1) IN ('', '+00', '-00', '+00:00', '-00:00')"""
    dates = """
  SELECT cell, zone, CASE
    WHEN y > 0 AND m BETWEEN 1 AND 12 AND h < 24 AND mi < 60 AND us < 60000000
      AND abs(ahead) < 1440 AND d BETWEEN 1 AND CASE WHEN m IN (4, 6, 9, 11) THEN 30
        WHEN m <> 2 THEN 31 WHEN y % 4 = 0 AND (y % 100 > 0 OR y % 400 = 0) THEN 29 ELSE 28 END
    THEN us + 60000000 * (mi - ahead + 60 * h + 1440 * CAST(d - 719469 + 365 * years
      + (years - years % 4) / 4 - (years - years % 100) / 100 + (years - years % 400) / 400
      + (153 * months + 2 - (153 * months + 2) % 5) / 5 AS BIGINT))
    END AS microsecond
  FROM (
    SELECT *, CASE WHEN m < 3 THEN y - 1 ELSE y END AS years, (m + 9) % 12 AS months
    FROM ew_date_parts
  ) AS from_march"""
    return [
        step("ew_date_cells AS", distinct_texts(cells), "Each distinct date is read once."),
        step("ew_stamps AS", stamps),
        step("ew_shapes AS", shapes),
        step("ew_date_parts AS MATERIALIZED", parts),
        step("ew_dates AS MATERIALIZED", dates, "Microseconds since 1970, in UTC."),
    ]
