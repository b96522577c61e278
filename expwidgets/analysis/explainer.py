"""The Explainer: every question about why a model decides as it does."""

from ..adapters.models import engine_of
from ..data.arrays import ColumnLike, FeatureNames, ModelLike, TableLike
from ..logic.diagrams.circuit import Circuit
from ..logic.diagrams.engine import KnowledgeEngine
from ..progress import working
from .questions.chances import ChanceQuestions
from .questions.contrastive import ContrastiveQuestions
from .questions.proofs import ProofQuestions
from .questions.sufficient import SufficientQuestions
from .row_report import row_report


class Explainer(SufficientQuestions, ContrastiveQuestions, ChanceQuestions, ProofQuestions):
    """Questions about a model's decisions. Features are given by name, or else by position.

    Parameters
    ----------
    model : fitted model
        The Explainer takes a snapshot, so fitting the model again does not change its answers.
    knowledge : Circuit
        True on every input that can occur. Sufficient and contrastive reasons disregard the others.
    within, cutoff : float
        For a regressor, the decision that the questions are about: the prediction stays within
        that of its value, or reaches the cutoff. Single questions take them too.

    Attributes
    ----------
    domain : Domain
        The inputs that the answers range over.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example(as_frame=True)
    >>> why = ew.Explainer(ew.BudgetedNeuron.as_published(budget=5).fit(X, y))
    >>> why.sufficient({"x1": 0, "x2": 1, "x3": 0})
    Reason(1 because x2 = 1)
    """

    def __init__(
        self,
        model: ModelLike,
        knowledge: Circuit | None = None,
        *,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> None:
        if not isinstance(knowledge, Circuit | None):
            raise TypeError("knowledge must be a Circuit, such as ew.rule gives.")
        engine = engine_of(model).deciding(within, cutoff)
        self._engine = engine if knowledge is None else KnowledgeEngine(engine, knowledge)
        self.domain = self._engine.domain

    def __repr__(self) -> str:
        return f"Explainer({self.domain!r})"

    @working("Explaining")
    def report(
        self,
        X: TableLike,
        y: ColumnLike = None,
        *,
        exclude: FeatureNames = (),
        fixed: FeatureNames = (),
        within: float | None = None,
        cutoff: float | None = None,
    ) -> TableLike:
        """Each row's prediction, its `sufficient` reason and its `contrastive` change.

        Parameters
        ----------
        X : table or images
        y : one label per row
            With it, a mistaken row's change is one to its label.
        exclude, fixed : features
            As in `sufficient` and `contrastive`. A reason or a change that they rule out is a gap.
        within, cutoff : float
            As in `sufficient`.

        Returns
        -------
        data frame
            A line per row: polars if `X` is, and otherwise pandas, with the index of `X`. A
            two-class neuron adds the score and the factors that weigh most.

        Examples
        --------
        >>> import expwidgets as ew
        >>> report = ew.Explainer(ew.Neuron([2, 1], threshold=2)).report([[1, 0], [0, 1]])
        >>> report[["prediction", "reason", "change"]]
           prediction  reason    change
        0           1  x0 = 1  x0 1 → 0
        1           0  x0 = 0  x0 0 → 1
        """
        engine = self._engine.deciding(within, cutoff)
        return row_report(engine, X, y, self._features(exclude), self._features(fixed))
