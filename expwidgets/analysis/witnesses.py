"""A witness as a row that the user can pass on, and in words."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Codes, Label, RowLike, TableLike
from ..data.domain import Domain
from ..data.edits import rows_near
from ..data.table import Table, read_table
from ..logic.box import differing
from ..logic.counterexamples import Counterexample, features_that_matter
from ..logic.engine import Engine
from ..logic.pairs import Turn
from ..logic.sides import Region, Side

_MOST_CONDITIONS = 60


@dataclass(frozen=True, eq=False)
class RealRows:
    """The user's rows, and their codes in a domain."""

    table: Table
    codes: Codes

    @staticmethod
    def of(domain: Domain, X: TableLike) -> "RealRows | None":
        if X is None:
            return None
        table = read_table(X)
        return RealRows(table, domain.encode(table))


def codes_of(rows: RealRows | None) -> Codes | None:
    return None if rows is None else rows.codes


def rows_of(domain: Domain, found: Counterexample, rows: RealRows | None) -> tuple[RowLike, ...]:
    """Each input as a dict or an array, with its real row's cells wherever it has those codes."""
    inputs = np.atleast_2d(found.codes)
    if rows is None or found.row is None or domain.image_shape:
        return tuple(map(domain.row, inputs))
    real = rows.codes[found.row]
    return rows_near(domain, inputs, rows.table.take([found.row]), real)


def prediction_texts(engines: Sequence[Engine], predictions: Sequence[Label]) -> list[str]:
    """Labels as they are, and numbers in as few digits as tell them apart."""
    if not all(engine.predicts_numbers for engine in engines):
        return [repr(prediction) for prediction in predictions]
    for digits in range(4, 18):
        texts = [f"{prediction:.{digits}g}" for prediction in predictions]
        if len(set(texts)) == len(set(predictions)):
            break
    return texts


def range_clause(domain: Domain) -> str:
    """What a proof over a whole domain ranges over, where that needs saying."""
    clause = ", for numbers within their ranges" if np.isfinite(domain.ranges).any() else ""
    return f"{clause}, {domain.premise}" if domain.premise else clause


def picture(domain: Domain, codes: Codes) -> str:
    """An image as lines of text, with # for each pixel that is on or bright."""
    assert domain.image_shape
    levels = np.asarray(domain.decode(codes[None]), float).reshape(domain.image_shape)
    is_bright = levels >= (0.5 if domain.is_binary else domain.white / 2)
    return "".join("\n" + "".join(line) for line in np.where(is_bright, "#", "."))


def in_words(
    domain: Domain, codes: Codes, regions: Sequence[tuple[Side, Region]], kept: Sequence[int] = ()
) -> str:
    """The columns of a witness that matter, which always include the `kept` features.

    The sides' domain may have further features after those of `domain`.
    """
    count = len(domain.features)
    if domain.image_shape:
        return picture(domain, codes[:count])
    shown = [f for f in features_that_matter(codes, regions, kept) if f < count]
    text = domain.summary(codes, shown, _MOST_CONDITIONS)
    return f"{text}, whatever the rest is" if 0 < len(shown) < count else text


def turn_in_words(
    engine: Engine, witness: Sequence[RowLike], within: float | None
) -> tuple[Hashable, str]:
    """The feature in which two inputs differ, and the first input's columns that matter."""
    inputs = np.array([engine.domain.encode_row(row) for row in witness])
    feature = int(differing(*inputs).argmax())
    turn = Turn(feature, within=(within or 0.0) if engine.predicts_numbers else None)
    joined = turn.joined(inputs)
    regions = turn.as_pair(engine).regions_at(joined)
    where = in_words(engine.domain, joined, regions, [feature, len(joined) - 1])
    return engine.domain.features[feature].name, where
