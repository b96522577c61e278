"""A card as one SELECT that SQLite, DuckDB and PostgreSQL all run."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import cast

from ...data.arrays import FeatureNames, ModelLike
from ...data.features import Binary, Binned, Categorical, Group
from ...data.table import as_names
from ...data.wording import listing
from . import sql_cells, sql_labels
from .description import Description, Factor, describe
from .sql_digests import BUILT_IN_SHA256, digest_steps
from .sql_text import case, identifier, literal, literals, step

# PostgreSQL's exp raises an error on a result that is too large or too small for a float.
_LARGEST_EXPONENT = 700


def to_sql(
    neuron: ModelLike,
    table: str | Sequence[str] = "rows",
    *,
    keep: FeatureNames = (),
    reason_codes: int = 4,
    dialect: str | None = None,
) -> str:
    """A card as the text of one SELECT, which gives a line for each row of a table.

    Its columns are `prediction`, `score`, `probability` and `reason_1` to `reason_4`. They are NULL
    for a row that the neuron refuses, or that has a cell which SQL cannot read as the neuron does.

    Parameters
    ----------
    neuron : fitted BudgetedNeuron, or Neuron with whole weights
        A `Neuron` has no probabilities, so its query has none.
    table : str or tuple of str
        The name of a table or a view, or its parts, such as ("sales", "leads").
    keep : column name or list of them
        Columns of the table to pass through, such as its key.
    reason_codes : int
        How many of the features that push most towards the prediction to name.
    dialect : None, "duckdb" or "postgresql"
        None runs on both, and on SQLite. Naming one shortens the query of a card that knows rare
        labels by their digests.

    Returns
    -------
    str

    Examples
    --------
    >>> import sqlite3
    >>> import expwidgets as ew
    >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
    >>> database = sqlite3.connect(":memory:")
    >>> _ = database.execute("CREATE TABLE leads AS SELECT 0 AS x0, 1 AS x1")
    >>> database.execute(ew.to_sql(neuron, "leads", reason_codes=2)).fetchall()
    [(1, 2, 0.88..., 'x1', None)]
    >>> database.close()
    """
    if dialect not in (None, *BUILT_IN_SHA256):
        raise ValueError(
            f"dialect must be 'duckdb', 'postgresql' or None, which also suits SQLite, "
            f"not {dialect!r}."
        )
    description = describe(neuron, reason_codes)
    outputs = _outputs(description)
    kept = as_names(keep)
    read = [column for factor in description.factors for column in factor.feature.columns]
    _check_names(description.columns, read, kept, list(outputs))
    steps = [
        _card_step(description),
        _rows_step(table, [*kept, *read]),
        *_bin_steps(description, dialect),
        *_decision_steps(description),
    ]
    columns = [_cell(name) for name in kept]
    columns += [f"{expression} AS {name}" for name, expression in outputs.items()]
    return "\n".join(
        [
            "WITH RECURSIVE",
            ",\n".join(steps),
            "SELECT",
            "  " + ",\n  ".join(columns),
            "FROM ew_rows AS r",
            "LEFT JOIN ew_decisions AS d ON d.ew_row = r.ew_row",
            "LEFT JOIN ew_reasons AS c ON c.ew_row = r.ew_row",
            "ORDER BY r.ew_row\n",
        ]
    )


def _check_names(
    columns: Sequence[Hashable], read: list[Hashable], kept: list[Hashable], outputs: list[str]
) -> None:
    """SQLite and DuckDB ignore letter case, so they would read one column for another."""
    used = {str(name).lower() for name in (*read, *kept)}
    names = [*map(str, dict.fromkeys([*columns, *kept])), "ew_row"]
    counts = Counter(name.lower() for name in names)
    twins = [name for name in names if name.lower() in used and counts[name.lower()] > 1]
    if twins:
        raise ValueError(f"SQL cannot tell the columns {listing(twins)} apart. Rename one.")
    taken = [name for name in kept if str(name).lower() in outputs]
    if taken:
        raise ValueError(f"keep names {listing(taken)}, and the query has such a column already.")


def _cell(column: Hashable) -> str:
    # Without the table's alias, SQLite would take the name of an absent column for text.
    return f"r.{identifier(column)}"


def _point_columns(description: Description) -> list[str]:
    if description.threshold is not None:
        return ["points"]
    return [f"points_{index}" for index in range(len(description.classes))]


def _card_step(description: Description) -> str:
    lines = [literals([0, 0, "", "every row", *description.start])]
    for number, factor in enumerate(description.factors, start=1):
        for index, bin_ in enumerate(factor.bins):
            name = str(factor.feature.name)
            lines.append(literals([number, index, name, bin_.condition, *bin_.points]))
    header = ", ".join(["factor, bin, name, meaning", *_point_columns(description)])
    comment = "A score card, exported by expwidgets. A row gets the points of one bin per factor."
    return step(f"ew_card ({header}) AS", "  VALUES\n    " + ",\n    ".join(lines), comment)


def _rows_step(table: str | Sequence[str], columns: list[Hashable]) -> str:
    parts = as_names(table)
    if not parts or not all(isinstance(part, str) for part in parts):
        raise ValueError(f"table must be a name, or a tuple of its parts, not {table!r}.")
    if len(parts) == 1 and str(parts[0]).lower().startswith("ew_"):
        raise ValueError("the query's own tables start with ew_. Give table=(schema, name).")
    selected = ["row_number() OVER () AS ew_row"]
    selected += [_cell(column) for column in dict.fromkeys(map(str, columns))]
    source = ".".join(map(identifier, parts))
    return step("ew_rows AS MATERIALIZED", f"  SELECT {', '.join(selected)}\n  FROM {source} AS r")


@dataclass
class _Reading:
    """How the bins are found: an expression for each factor, and the tables that those join."""

    bins: list[str] = field(default_factory=list)
    joins: list[str] = field(default_factory=list)
    dates: list[str] = field(default_factory=list)
    labels: dict[str, Categorical] = field(default_factory=dict)

    def _joined(self, table: str, cell: str) -> str:
        alias = f"cell_{len(self.bins) + 1}"
        self.joins.append(f"  LEFT JOIN {table} AS {alias} ON {alias}.cell = CAST({cell} AS TEXT)")
        return alias

    def add(self, factor: Factor[Binary | Binned | Categorical | Group]) -> None:
        feature = factor.feature
        cells = [_cell(column) for column in feature.columns]
        if isinstance(feature, Categorical):
            self.labels[cells[0]] = feature
            row = self._joined("ew_keys", cells[0])
            labelled = cast("Factor[Categorical]", factor)
            self.bins.append(sql_labels.label_bin(labelled, cells[0], row))
        elif isinstance(feature, Binned) and feature.is_date:
            self.dates.append(cells[0])
            row = self._joined("ew_dates", cells[0])
            self.bins.append(sql_cells.date_bin(cast("Factor[Binned]", factor), cells[0], row))
        elif isinstance(feature, Binned):
            self.bins.append(sql_cells.number_bin(cast("Factor[Binned]", factor), cells[0]))
        else:
            self.bins.append(sql_cells.flags_bin(cast("Factor[Binary | Group]", factor), cells))


def _bin_steps(description: Description, dialect: str | None) -> list[str]:
    reading = _Reading()
    for factor in description.factors:
        reading.add(factor)
    steps = []
    if reading.dates:
        steps += sql_cells.date_steps(reading.dates)
    if reading.labels:
        steps += sql_labels.label_steps(list(reading.labels.values()), list(reading.labels))
    pools = [(f.salt, cell) for cell, f in reading.labels.items() if sql_labels.has_closed_pool(f)]
    if pools:
        steps += digest_steps(pools, dialect)
    columns = ["r.ew_row", "0 AS bin_0"]
    columns += [f"{sql} AS bin_{number}" for number, sql in enumerate(reading.bins, start=1)]
    lines = ["  SELECT " + ",\n    ".join(columns), "  FROM ew_rows AS r", *reading.joins]
    comment = "Each factor's bin. It is NULL for a cell that the card refuses."
    return [*steps, step("ew_bins AS MATERIALIZED", "\n".join(lines), comment)]


def _exp(exponent: str) -> str:
    limit = _LARGEST_EXPONENT
    bounded = (
        f"CASE WHEN {exponent} < -{limit} THEN -{limit} WHEN {exponent} > {limit} THEN {limit}\n"
        f"    ELSE {exponent} END"
    )
    return f"exp(CAST({bounded} AS DOUBLE PRECISION))"


def _decisions(description: Description) -> str:
    """The query that adds each row's class, score and log-odds to `ew_sums`."""
    card = description.card
    if description.threshold is not None:
        columns = [
            "points AS score",
            f"CASE WHEN points >= {description.threshold} THEN 1 ELSE 0 END AS class_index",
        ]
        if card is not None:
            log_odds = f"{literal(float(card.scale))} * points + {literal(float(card.intercept))}"
            columns.append(f"{log_odds} AS log_odds")
        return "  SELECT ew_row,\n    " + ",\n    ".join(columns) + "\n  FROM ew_sums"
    sums = _point_columns(description)
    # The first class that no later one beats is the first of the highest.
    wins = [
        " AND ".join(f"{mine} >= {rival}" for rival in sums[index + 1 :]) or "TRUE"
        for index, mine in enumerate(sums)
    ]
    winner = case((condition, index) for index, condition in enumerate(wins))
    score = " ".join(f"WHEN {index} THEN {name}" for index, name in enumerate(sums))
    scored = (
        f"  SELECT *, CASE class_index {score} END AS score\n"
        f"  FROM (SELECT *, {winner} AS class_index FROM ew_sums) AS ranked"
    )
    if card is None:
        return scored
    scale = literal(float(card.scale))
    odds = [f"{_exp(f'{scale} * ({name} - score)')} AS odds_{i}" for i, name in enumerate(sums)]
    return "  SELECT *,\n    " + ",\n    ".join(odds) + f"\n  FROM (\n{scored}\n  ) AS scored"


def _decision_steps(description: Description) -> list[str]:
    names = _point_columns(description)
    count = len(description.factors) + 1
    gains = [f"{name} - min({name}) OVER (PARTITION BY factor)" for name in names]
    if description.threshold is not None:
        gains.insert(0, "max(points) OVER (PARTITION BY factor) - points")
    gain_columns = ",\n      ".join(f"{gain} AS gain_{i}" for i, gain in enumerate(gains))
    bins = " ".join(f"WHEN {number} THEN bin_{number}" for number in range(count))
    lines = f"""
  SELECT ew_row, card.*
  FROM ew_bins JOIN (
    SELECT *,
      {gain_columns}
    FROM ew_card
  ) AS card ON bin = CASE factor {bins} END"""
    totals = ", ".join(f"CAST(sum({name}) AS BIGINT) AS {name}" for name in names)
    sums = f"  SELECT ew_row, {totals}\n  FROM ew_lines GROUP BY ew_row HAVING count(*) = {count}"
    gain = " ".join(f"WHEN {index} THEN gain_{index}" for index in range(len(gains)))
    codes = "".join(
        f",\n    max(CASE place WHEN {place} THEN name END) AS reason_{place}"
        for place in range(1, description.reason_codes + 1)
    )
    reasons = f"""
  SELECT ew_row{codes}
  FROM (
    SELECT ew_row, name, row_number() OVER (PARTITION BY ew_row ORDER BY gain DESC, factor) AS place
    FROM (
      SELECT ew_row, name, factor, CASE class_index {gain} END AS gain
      FROM ew_lines JOIN ew_decisions USING (ew_row)
    ) AS gains
    WHERE gain > 0
  ) AS places
  GROUP BY ew_row"""
    return [
        step(
            "ew_lines AS MATERIALIZED",
            lines,
            "A gain is what a bin adds to a class, over the least that its factor could.",
        ),
        step("ew_sums AS", sums, "A row that lacks a bin gets no score."),
        step("ew_decisions AS MATERIALIZED", _decisions(description)),
        step("ew_reasons AS", reasons, "The factors with the largest gains for the prediction."),
    ]


def _outputs(description: Description) -> dict[str, str]:
    """The expression of each column of the result."""
    classes = description.classes
    labels = " ".join(f"WHEN {index} THEN {literal(label)}" for index, label in enumerate(classes))
    outputs = {"prediction": f"CASE d.class_index {labels} END", "score": "d.score"}
    if description.card is not None and description.threshold is not None:
        outputs["probability"] = f"1 / (1 + {_exp('-d.log_odds')})"
    elif description.card is not None:
        total = " + ".join(f"d.odds_{index}" for index in range(len(classes)))
        outputs["probability"] = f"1 / ({total})"
        outputs |= {f"probability_{i}": f"d.odds_{i} / ({total})" for i in range(len(classes))}
    places = range(1, description.reason_codes + 1)
    return outputs | {f"reason_{place}": f"c.reason_{place}" for place in places}
