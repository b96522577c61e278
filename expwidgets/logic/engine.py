"""The Engine protocol: the one search that a model must offer, and the questions over it."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from ..data.arrays import Array, Codes, Floats, Indices, Label, Labels, Points
from ..data.domain import Domain
from . import batches, pairs
from .box import Box
from .change_search import ChangeSearch
from .diagrams.circuit import Circuit
from .diagrams.compilers import diagram_of
from .diagrams.diagram import Diagram
from .neurons.neuron import Neuron
from .outcomes import Outcome, Target
from .pairs import Turn
from .reason import Reason
from .reason_search import ReasonSearch
from .row_query import RowQuery

if TYPE_CHECKING:
    from .pair_search import Pair


@runtime_checkable
class Engine(Protocol):
    """A kind of model, as the questions see it.

    A subclass sets `domain` and `classes`, and writes `decide` and `search`. It then goes wherever
    a model does. Every other method is written over those two, and a subclass overrides one only
    where it has a faster or a stronger way.

    Attributes
    ----------
    domain : Domain
        The model's inputs. Rows reach the engine as codes: a value number for each feature, or
        the number itself for a feature that is a number.
    classes : array (classes,)
        The labels. A class number is a position in it.

    Examples
    --------
    >>> import itertools
    >>> import numpy as np
    >>> import expwidgets as ew
    >>> class Majority(ew.Engine):
    ...     domain = ew.Encoder().fit([[0, 1, 0]]).domain_
    ...     classes = np.array(["no", "yes"])
    ...
    ...     def decide(self, codes):
    ...         return (codes.sum(axis=1) >= 2).astype(int)
    ...
    ...     def search(self, box, target):
    ...         for codes in map(np.array, itertools.product(*box.conditions)):
    ...             if self.decide(codes[None])[0] not in target:
    ...                 return ew.Witness(codes)
    >>> ew.Explainer(Majority()).sufficient([1, 0, 1])
    Reason('yes' because x0 = 1 and x2 = 1)
    """

    domain: Domain
    classes: Labels
    regression_cutoff: float | None = None
    """Set where the classes say whether a regressor's prediction reaches this number."""

    @abstractmethod
    def decide(self, codes: Codes) -> Indices:
        """The class number of each encoded row. It never depends on the other rows."""

    @abstractmethod
    def search(self, box: Box, target: Target) -> Outcome:
        """Is there an input in the box whose class number is not in `target`?

        The answer is a Witness, None if there is proven to be none, or UNKNOWN once a limit of
        work is spent. The box is never empty.
        """

    # What the model is like.

    @cached_property
    def support(self) -> Indices:
        """The features that may matter to a decision, rising. The others are never asked about."""
        return np.flatnonzero(np.greater(self.domain.sizes, 1) | self.domain.is_number)

    @cached_property
    def labels(self) -> list[Label]:
        """The classes as Python values."""
        return np.asarray(self.classes).tolist()

    @property
    def has_labels(self) -> bool:
        """Whether the classes are values of the user's `y`. A circuit's true and false are not."""
        return True

    @property
    def predicts_numbers(self) -> bool:
        """Whether it is a regressor, which makes decisions only with `within` or `cutoff`."""
        return False

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        """Arrays that, with the domain, fix every decision. Empty if the engine gives none."""
        return ()

    @property
    def trains_reproducibly(self) -> bool:
        """Whether the same rows give the same `fingerprint` on every processor."""
        return True

    @property
    def block_rows(self) -> int:
        """How many rows make a short piece of work."""
        return 16

    def predictions(self, codes: Codes) -> Labels:
        """What the model predicts for each encoded row."""
        return np.take(self.classes, self.decide(codes))

    # What it offers beyond decisions.

    @property
    def neuron(self) -> Neuron | None:
        """The neuron whose scores make the decisions, if there is one."""
        return None

    @property
    def points(self) -> Points | None:
        """For a score card, each value's points towards the second class: (features, values)."""
        return None

    def probabilities(self, codes: Codes) -> Floats | None:
        """Each encoded row's chance of each class, if the model gives one."""
        return None

    def thresholds(self, feature: int) -> Floats:
        """Numbers at which a decision may change. Counterexamples are sought near them."""
        return np.empty(0)

    def leads(self, codes: Codes, class_index: int) -> Floats:
        """How far a class is ahead of its best rival on each encoded row: above 0 where it wins.

        This only guides searches, so it need not be exact.
        """
        is_predicted = self.decide(codes) == class_index
        chances = self.probabilities(codes)
        if chances is None:
            return np.where(is_predicted, 1.0, -1.0)
        logs = np.log(chances.clip(1e-300))
        lead = logs[:, class_index] - np.delete(logs, class_index, axis=1).max(axis=1)
        # A cutoff can move the decision away from the likeliest class.
        return np.where(is_predicted, lead.clip(min=1e-9), lead.clip(max=-1e-9))

    @property
    def compiles_quickly(self) -> bool:
        """Whether a view may ask for `circuit` without keeping the user waiting."""
        return False

    def diagram(self, class_index: int) -> Diagram:
        """The 0/1 diagram of predicting a class. By default it runs the model on every input."""
        if self.domain.is_number[self.support].any():
            raise ValueError(
                "a circuit needs inputs with finitely many values, and this model reads numbers. "
                "Reasons need no circuit. For one, cut the numbers into ranges, as bins= does."
            )
        return diagram_of(self).indicator(class_index)

    @cached_property
    def _small_diagrams(self) -> dict[int, Diagram | None]:
        return {}

    def diagram_if_small(self, class_index: int) -> Diagram | None:
        """The same, or None if the model has none within the limits."""
        if class_index not in self._small_diagrams:
            try:
                self._small_diagrams[class_index] = self.diagram(class_index)
            except ValueError:
                self._small_diagrams[class_index] = None
        return self._small_diagrams[class_index]

    def circuit(self, class_index: int) -> Circuit:
        """The circuit that is true where the model predicts a class."""
        return Circuit(self.diagram(class_index), self.domain)

    def deciding(
        self, within: float | None, cutoff: float | None, centre: float | None = None
    ) -> "Engine":
        """The decision that `within` or `cutoff` makes of a regressor's prediction.

        `within` is measured from `centre`, or else from each row's own prediction.
        """
        if within is None and cutoff in (None, self.regression_cutoff):
            return self
        if self.regression_cutoff is not None:
            raise ValueError(
                f"the decision is already 'prediction >= {self.regression_cutoff:g}'. For another, "
                "ask ew.Explainer(regressor), made without a cutoff."
            )
        raise ValueError(
            "within= and cutoff= are for regressors. To move a classifier's cutoff, use "
            "with_cutoff, or ew.wrap(model, X, cutoff=)."
        )

    # The questions.

    def query(self, row: Codes, radius: float | None = None) -> RowQuery:
        """The questions about one encoded row."""
        return RowQuery(self, row, radius)

    def reason_search(self, query: RowQuery) -> ReasonSearch:
        """How sufficient reasons are found for a row."""
        return ReasonSearch(query)

    def change_search(self, query: RowQuery, target: Target) -> ChangeSearch:
        """How changes are found that take a row out of the `target` classes."""
        return ChangeSearch(query, target)

    def reasons(self, codes: Codes, exclude: Sequence[int] = ()) -> list[Reason | None]:
        """A sufficient reason for each encoded row. None where `exclude` leaves none."""
        return batches.reasons(self, codes, exclude)

    def changes(
        self, codes: Codes, fixed: Sequence[int] = (), wanted: Indices | None = None
    ) -> batches.Changes:
        """Each encoded row after its smallest change, to its `wanted` class if it lacks that."""
        return batches.changes(self, codes, fixed, wanted)

    def robustness(self, codes: Codes) -> Floats:
        """For each encoded row, the fewest features to change its class; infinity if none can."""
        return batches.robustness(self, codes)

    def search_turn(self, turn: Turn, rows: Codes | None = None) -> Outcome:
        """Are there two inputs, alike but for one feature, that make this turn?

        A witness is made from one of `rows` if any will do.
        """
        return pairs.probe_turn(self, turn, rows) or pairs.split_for_turn(self, turn)

    def search_difference(self, pair: "Pair") -> Outcome:
        """Is there an input on which this model, the pair's first, and the second differ?"""
        return pair.split()
