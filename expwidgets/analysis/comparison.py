"""Where two models differ: on given rows, and over all the inputs that both accept."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property

import narwhals as nw
import numpy as np

from ..data.arrays import Array, Codes, Mask, ModelLike, RowLike, TableLike
from ..data.domain import Domain
from ..data.readings import compare_readings
from ..data.table import read_table
from ..data.wording import listing
from ..logic import disagreement
from ..logic.answers import count_text
from ..logic.counterexamples import nearest
from ..logic.outcomes import Witness
from ..logic.pair_search import Pair
from ..logic.sides import outputs_of
from ..progress import working
from .card_diff import CardDiff, are_cards
from .comparison_result import Comparison
from .predictors import Predictor, tolerance_of
from .witnesses import RealRows, codes_of, in_words, prediction_texts, range_clause, rows_of

_UNCOUNTED = "The models differ, on inputs that were not counted."


class RefusedByOneError(ValueError):
    """One of two models refuses rows that the other accepts."""


class Comparer:
    """The work of one comparison. It can also put its example into words."""

    def __init__(
        self, a: ModelLike, b: ModelLike, X: TableLike, within: float | None, cutoff: float | None
    ) -> None:
        self._X = X
        self._table = None if X is None else read_table(X)
        if self._table is not None and not len(self._table):
            raise ValueError("X has no rows. Give some, or leave it out.")
        self._within = tolerance_of(within)
        self._models = _deciding([Predictor.of(a, X), Predictor.of(b, X)], within, cutoff)
        self._pair: Pair | None = None
        self._example: Codes | None = None
        self._differing_row: int | None = None
        self._row_outputs: list[Array] = []
        self._row_codes: list[Codes] = []

    def run(self, searches: bool = True) -> Comparison:
        """Without `searches`, models that cannot be counted on are compared on the rows alone."""
        rows = None if self._X is None else self._compare_rows()
        found = replace(self._compare_domains(searches), rows=rows)
        if self._differing_row is None:
            return found
        return replace(found, example=self._row(self._differing_row))

    def _row(self, position: int) -> RowLike:
        X = self._X
        if isinstance(X, Mapping) and not hasattr(X, "tocsr"):
            return {name: np.ravel(cells).tolist()[position] for name, cells in X.items()}
        if hasattr(type(X), "iloc"):
            return X.iloc[position] if X.ndim == 2 else X
        if self._table is not None and isinstance(self._table.source, nw.DataFrame):
            return self._table.source[[position]].to_native()
        return X.tocsr()[position] if hasattr(X, "tocsr") else X[position]

    def _outputs(self, model: Predictor) -> Array:
        assert self._table is not None
        engine = model.engine
        if engine is None:
            return model.outputs(self._X, len(self._table))
        codes = engine.domain.encode(self._table, engine.support)
        self._row_codes.append(codes)
        return outputs_of(engine, codes)

    def _predict_rows(self) -> list[Array]:
        predictions = []
        errors = {}
        for which, model in zip(("first", "second"), self._models, strict=True):
            try:
                predictions.append(self._outputs(model))
            except ValueError as error:
                errors[which] = error
        for which, cause in errors.items():
            if predictions:
                raise RefusedByOneError(f"only the {which} model refuses X: {cause}") from cause
            raise cause
        return predictions

    def _compare_rows(self) -> Mask:
        a, b = self._models
        self._row_outputs = self._predict_rows()
        firsts, seconds = self._row_outputs
        if a.labels and b.labels:
            matches = np.array(disagreement.matching_classes(a, b))
            rows = matches[firsts] != seconds
        elif self._within:
            rows = np.abs(firsts.astype(float) - seconds.astype(float)) > self._within
        else:
            rows = a.predictions_of(firsts).astype(object) != b.predictions_of(seconds)
        if rows.any():
            self._differing_row = int(rows.argmax())
        return rows

    def _compare_domains(self, searches: bool) -> Comparison:
        a, b = self._models
        if a.engine is None or b.engine is None:
            return Comparison(f"Only the rows were compared: {a.refusal or b.refusal}")
        try:
            pair = disagreement.pair_of(a.engine, b.engine, self._within)
        except ValueError as error:
            if self._X is None:
                raise ValueError(f"{error} To compare on rows alone, pass X.") from error
            return Comparison(f"Only the rows were compared: {error}")
        self._pair = pair
        sides = pair.first, pair.second
        first, second = ((side.engine.domain, side.sources) for side in sides)
        readings = compare_readings(pair.domain, first, second, set(pair.support.tolist()))
        return replace(
            self._count(pair) or self._search(pair, searches),
            domain=pair.domain,
            only_first=readings.only_first,
            only_second=readings.only_second,
            conflicts=readings.conflicts,
            unread=(_unread(pair.domain, first[0]), _unread(pair.domain, second[0])),
        )

    @cached_property
    def _real_rows(self) -> RealRows | None:
        assert self._pair is not None
        try:
            return RealRows.of(self._pair.domain, self._table)
        except ValueError:
            # Both models accept the rows, but only since each leaves some columns unread.
            return None

    def _count(self, pair: Pair) -> Comparison | None:
        if not disagreement.is_countable(pair):
            return None
        try:
            is_twin = disagreement.are_twins(pair)
            count, example = (0, None) if is_twin else disagreement.count_differences(pair)
        except ValueError:
            # A model that has no circuit, or too large a one, is searched instead.
            return None
        total = pair.domain.size
        finding = (
            f"The models differ on {count_text(count)} of the domain's {count_text(total)} inputs "
            f"({count / total:.1%})."
        )
        return Comparison(finding, None, count, True, self._near_a_row(pair, example))

    def _search(self, pair: Pair, searches: bool) -> Comparison:
        if self._differing_row is not None:
            return Comparison(_UNCOUNTED)
        if not searches:
            return Comparison("Only the rows were compared.")
        outcome = None
        if not disagreement.are_twins(pair):
            outcome = disagreement.search_difference(pair, codes_of(self._real_rows))
        if outcome is None:
            scope = range_clause(pair.domain)
            claim = f"are at most {self._within:g} apart" if self._within else "predict alike"
            finding = f"Proven: the models {claim} on every input{scope}."
            return Comparison(finding, disagreements=0, is_settled=True)
        if not isinstance(outcome, Witness):
            return Comparison(
                "Undecided: the search reached its work limit, and neither found an input on "
                "which the models differ nor ruled one out."
            )
        return Comparison(
            _UNCOUNTED, is_settled=True, example=self._near_a_row(pair, outcome.codes)
        )

    def _near_a_row(self, pair: Pair, witness: Codes | None) -> RowLike:
        if witness is None or self._differing_row is not None:
            return None
        found = nearest(pair.domain, witness, pair.clashes, pair.support, codes_of(self._real_rows))
        self._example = found.codes
        return rows_of(pair.domain, found, self._real_rows)[0]

    def diff(self, disagreements: int | None) -> CardDiff | None:
        """For two cards, their diff. None of it is worked out until it is read."""
        if self._pair is None or not are_cards(self._pair):
            return None
        # The codes of 0/1 rows may be a view of the user's array, which can change before then.
        rows = list(self._row_codes)
        for position, codes in enumerate(self._row_codes):
            if position and codes.__array_interface__ == self._row_codes[0].__array_interface__:
                rows[position] = rows[0]
            elif codes.base is not None:
                rows[position] = codes.copy(order="K")
        return CardDiff(self._pair, rows, self._example, disagreements)

    def example_text(self, first: str, second: str) -> str:
        """The two predictions for the example, and its columns that matter. `run` comes first."""
        row = self._differing_row
        pair = self._pair
        codes = self._example
        if row is not None and pair is not None and self._real_rows is not None:
            codes = self._real_rows.codes[row]
        if pair is not None and codes is not None and pair.clashes(codes[None])[0]:
            sides = pair.first, pair.second
            predictions = [side.prediction(codes) for side in sides]
            texts = prediction_texts([side.engine for side in sides], predictions)
            where = f"for: {in_words(pair.domain, codes, pair.regions_at(codes))}"
        else:
            assert row is not None
            both = zip(self._models, self._row_outputs, strict=True)
            texts = [listing(model.predictions_of(outputs[[row]])) for model, outputs in both]
            where = f"for row {row} of X."
        return f"{first} predicts {texts[0]}, and {second} {texts[1]}, {where}"


def _deciding(
    models: list[Predictor], within: float | None, cutoff: float | None
) -> list[Predictor]:
    """The models, with the cutoff applied to those that are regressors."""
    if within is not None and cutoff is not None:
        raise ValueError("within= and cutoff= are two different decisions. Pass one of them.")
    are_classifiers = [bool(model.labels) for model in models]
    if cutoff is not None and not all(are_classifiers):
        return [model if model.labels else model.at_cutoff(cutoff) for model in models]
    if any(are_classifiers) and (within is not None or cutoff is not None):
        raise ValueError("within= and cutoff= are for regressors, not for classifiers.")
    has_regressor = any(model.engine and model.engine.predicts_numbers for model in models)
    if has_regressor and any(are_classifiers):
        raise ValueError("one model predicts numbers and the other classes. Pass cutoff=.")
    return models


def _unread(common: Domain, domain: Domain) -> list[Hashable]:
    if not domain.by_name:
        return []
    return [name for name in common.columns if name not in domain.schema.positions]


@working("Comparing")
def compare(
    a: ModelLike,
    b: ModelLike,
    X: TableLike = None,
    *,
    within: float | None = None,
    cutoff: float | None = None,
) -> Comparison:
    """Where two models predict differently: over all inputs, and on the rows of `X`.

    Models with circuits get an exact count. Others get an example or a proof that there is none,
    unless the search reaches its work limit. Named columns are matched by name, and a model may
    lack some of the other's. Two score cards also print their `diff`.

    Parameters
    ----------
    a, b : fitted models
        With `X`, anything that has `predict` will do.
    X : table or images
        Both models must accept every row.
    within : float
        For regressors, how far two predictions may be apart. The default is 0.
    cutoff : float
        For regressors, compare the decisions `prediction >= cutoff`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import expwidgets as ew
    >>> either, both = ew.Neuron([1, 1], threshold=1), ew.Neuron([1, 1], threshold=2)
    >>> found = ew.compare(either, both, [[0, 0], [1, 0], [1, 1]])
    >>> found.finding
    "The models differ on 2 of the domain's 4 inputs (50.0%)."
    >>> found.rows.tolist(), found.diff.segments[0].conditions
    ([False, True, False], ['x0 = 1', 'x1 = 0'])
    """
    comparer = Comparer(a, b, X, within, cutoff)
    found = comparer.run()
    found = replace(found, diff=comparer.diff(found.disagreements))
    is_table = found.domain is not None and not found.domain.image_shape
    if found.example is None or found.disagreements is not None or not is_table:
        return found
    return replace(found, example_text=comparer.example_text("The first", "the second"))
