"""The dashboard: the views of one model, linked."""

from dataclasses import replace

import traitlets
from traitlets.utils.bunch import Bunch

from ...adapters.models import engine_of
from ...analysis.weights import frequencies, measured_weights
from ...data.arrays import ColumnLike, ModelLike, TableLike
from ...logic.diagrams.circuit import Circuit
from ...logic.engine import Engine
from ...progress import progress, working
from ..budget_heatmap.budget_heatmap import BudgetHeatmap
from ..circuit_view.circuit_view import CircuitView
from ..export import Snapshot, State
from ..framing import Truth
from ..reason_view.reason_view import ReasonView
from ..view import Action, RowChoice, View, ViewData, bundle, embedded, undone_on_error
from ..weight_bars.weight_bars import WeightBars
from .budgets import Slider, TrainingRows
from .composite import CompositeView
from .dashboard_data import DashboardData
from .model_summary import ModelSummary


class Dashboard(CompositeView):
    """The views of one model, linked. `ew.explain` makes one, and takes the same parameters.

    Attributes
    ----------
    reasons : ReasonView or None
    bars : WeightBars or None
        For a model with no weights, they show how often each feature is in a reason.
    table : BudgetHeatmap or None
    circuit : CircuitView or None
    budget : int or None
        A trait. It moves to the nearest budget on the slider.
    model : fitted model
        The model on screen. The user's own is never changed.
    show_circuit : bool
        A trait that unfolds the circuit.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example()
    >>> dashboard = ew.explain(ew.BudgetedNeuron.as_published(budget=5).fit(X, y), X, y)
    >>> dashboard.budget = 2
    >>> dashboard.model.weights_
    array([0, 1, 0])
    """

    _esm = bundle("dashboard.js")
    _summary = traitlets.Dict().tag(sync=True)
    _points: traitlets.List[State] = traitlets.List().tag(sync=True)
    """The figures of the budgets that have been measured so far, from the smallest up."""
    budget = traitlets.CInt(allow_none=True, default_value=None).tag(sync=True)
    show_circuit = traitlets.Bool(False).tag(sync=True)
    reasons: ReasonView | None = None
    bars: WeightBars | None = None
    table: BudgetHeatmap | None = None
    circuit: CircuitView | None = None

    @working("Explaining")
    def __init__(
        self,
        model: ModelLike,
        X: TableLike,
        y: ColumnLike | None = None,
        *,
        train: TrainingRows | None = None,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> None:
        self._slider = Slider.of(model, train)
        self._position = self._slider.start
        self._summaries: dict[int, ModelSummary] = {}
        self._note = self._slider.note
        with embedded():
            self._build(X, y, within, cutoff)
        names = "reasons", "bars", "table", "circuit"
        parts: dict[str, View] = {
            name: getattr(self, name) for name in names if getattr(self, name)
        }
        budgets = self._slider.budgets
        payload = {
            "parts": [self._section(name) for name in parts],
            "budgets": budgets,
            "hasPlot": len(budgets) > 1 and y is not None,
        }
        super().__init__(
            parts,
            _payload=payload,
            _summary=self._summarise(self._position),
            budget=budgets[self._position] if budgets else None,
        )
        self._link_parts()
        self.observe(self._move, "budget")

    @property
    def model(self) -> ModelLike:
        """The model on screen."""
        return self._slider.model_at(self._position)

    # Building the parts.

    def _build(
        self, X: TableLike, y: ColumnLike | None, within: float | None, cutoff: float | None
    ) -> None:
        model = self.model
        measured = measured_weights(model)
        if measured is not None:
            self.bars = WeightBars(measured)
        try:
            engine = engine_of(model, X)
        except (TypeError, ValueError) as error:
            # Weights are worth showing even without reasons.
            if measured is None:
                raise
            self._note = f"No reasons: {error}"
            return
        self.reasons = ReasonView(engine, X, y, within=within, cutoff=cutoff)
        selection = self.reasons.selection
        summary = ModelSummary(
            model,
            self.reasons._framing,
            selection.rows,
            Truth(self.reasons.data.labels, selection.wanted),
            has_weights=measured is not None or engine.neuron is not None,
        )
        self._summaries[self._position] = summary
        if not summary.has_weights:
            self.bars = WeightBars(frequencies(engine.domain, summary.overview.reasons))
            self.bars._engine = summary.engine
        elif measured is None:
            self.bars = WeightBars(engine)
        if self._slider.budgets:
            self.table = self._budget_table()
        if summary.drawing.circuit is not None:
            self.circuit = CircuitView(summary.drawing.circuit)
            self.circuit._share(selection, self._circuit_of)

    def _budget_table(self) -> BudgetHeatmap:
        if self.model.is_refined_:
            return BudgetHeatmap(self.model, hide_unused=True)
        # A naive Bayes table at the largest budget has every smaller one as a column.
        widest = self._slider.model_at(len(self._slider.budgets) - 1)
        table = BudgetHeatmap(widest, hide_unused=True)
        table._follow(self.model)
        return table

    def _section(self, name: str) -> State:
        title = {"reasons": "Reason", "bars": "Weights", "table": "Budget table"}.get(name)
        is_open = True
        if name == "bars" and self.bars and self.bars.data.weights.measure == "frequency":
            title = "Features in reasons"
        elif name == "table" and self.model.is_refined_:
            title = "Budget table, from which the search started"
            is_open = False
        elif name == "circuit":
            true_class = self._summaries[self._position].framing.class_names[-1]
            title = f"Circuit, true where the prediction is {true_class}"
            is_open = False
        return {"name": name, "title": title, "open": is_open}

    def _link_parts(self) -> None:
        if self.reasons and self.bars and self.bars.label is not None:
            self.bars.class_index = self.reasons.selection.query.class_index
            self.reasons.observe(self._follow_prediction, "selection")
        if self.reasons and self.circuit:
            self.reasons.observe(self._update_circuit, "selection")
            self.observe(self._update_circuit, "show_circuit")
            back = traitlets.dlink((self.circuit, "selection"), (self.reasons, "selection"))
            self._links = (*self._links, back)

    def _follow_prediction(self, change: Bunch) -> None:
        """Show the weights of the class predicted, until the user picks another."""
        class_index = change.new.query.class_index
        if (
            self.bars
            and not change.owner._is_undoing
            and class_index != change.old.query.class_index
        ):
            self.bars.class_index = class_index

    def _update_circuit(self, _: Bunch) -> None:
        """Laying a circuit out is the slowest part of an answer, so a folded one waits."""
        if self.reasons and self.circuit and self.show_circuit:
            self.circuit.selection = self.reasons.selection

    def _circuit_of(self, engine: Engine) -> Circuit | None:
        summaries = (summary for summary in self._summaries.values() if summary.engine is engine)
        return next((summary.drawing.circuit for summary in summaries), None)

    # The slider.

    def _summary_at(self, position: int) -> ModelSummary:
        if position not in self._summaries:
            first = self._summaries[self._slider.start]
            model = self._slider.model_at(position)
            framing = replace(first.framing, engine=engine_of(model))
            self._summaries[position] = replace(first, model=model, framing=framing)
        return self._summaries[position]

    def _summarise(self, position: int) -> State:
        state: State = {"position": position, "figures": [], "rules": None, "mistakes": None}
        notes = [self._note]
        if self.reasons:
            summary = self._summary_at(position)
            state["figures"] = summary.figures
            state["rules"] = summary.rules
            state["mistakes"] = None if summary.confusions is None else summary.confusions.matrix
            state["hasCircuit"] = summary.drawing.circuit is not None
            notes.append(summary.drawing.note)
        state["notes"] = [note for note in notes if note]
        return state

    def _measure_next(self) -> None:
        if len(self._points) < len(self._slider.budgets):
            self._points = [*self._points, self._summary_at(len(self._points)).point]

    @traitlets.validate("budget")
    def _on_the_slider(self, proposal: Bunch) -> int | None:
        budgets = self._slider.budgets
        if not budgets:
            return None
        if proposal.value is None:
            return budgets[self._position]
        return min(budgets, key=lambda budget: abs(budget - proposal.value))

    @undone_on_error
    def _move(self, change: Bunch) -> None:
        assert self.reasons is not None
        assert self.bars is not None
        assert self.table is not None
        position = self._slider.budgets.index(change.new)
        # What can fail comes first, so that the views move together or not at all.
        with working("Fitting"):
            summary = self._summary_at(position)
            state = self._summarise(position)
            selection = self.reasons.selection.under(summary.engine)
            selection.answer_to(selection.kind)
        with self.hold_sync():
            self.reasons.selection = selection
            self._position = position
            self._summary = state
            self.bars._follow(summary.engine)
            self.table._follow(summary.model)

    def _act(self, actions: list[Action]) -> None:
        # Of the budgets that a drag has passed, only the last is worth fitting.
        budgets = [action["budget"] for action in actions if action["kind"] == "budget"]
        if budgets:
            self.budget = budgets[-1]
        if any(action["kind"] == "measure" for action in actions):
            self._measure_next()

    # Text, pictures and files.

    @property
    def data(self) -> DashboardData:
        """What the view shows now, as plain data."""
        figures = [" ".join(figure) for figure in self._summary["figures"]]
        if self.budget is not None:
            figures.insert(0, f"Budget {self.budget}")
        notes = list(self._summary["notes"])
        confusions = self._summary_at(self._position).confusions if self.reasons else None
        if confusions is not None and confusions.worst:
            notes.insert(0, f"Commonest mistakes: {confusions.worst}")
        parts: list[ViewData] = [view.data for view in (self.reasons, self.bars) if view]
        return DashboardData("; ".join(figures) or type(self.model).__name__, notes, parts)

    def _snapshot(self, rows: RowChoice) -> Snapshot:
        if self.reasons:
            rows = self.reasons._chosen(rows)
        if self.reasons and self.circuit:
            self.circuit.selection = self.reasons.selection
        with self._lock, progress(self._slider.budgets, "Budgets", "fit") as steps:
            for _ in steps:
                self._measure_next()
        snapshot = super()._snapshot(rows)
        # The listed reasons are those of rows that the user has not chosen.
        snapshot.state["_summary"] = {**self._summary, "rules": None}
        return snapshot


def explain(
    model: ModelLike,
    X: TableLike,
    y: ColumnLike | None = None,
    *,
    train: TrainingRows | None = None,
    within: float | None = None,
    cutoff: float | None = None,
) -> Dashboard:
    """Every view that a model can give on the rows of `X`, linked.

    Parameters
    ----------
    model : fitted model
        One of ours, another library's model or pipeline, an `Engine`, or an `ew.budget_path`.
    X : table or images
    y : array, optional
        The true labels, or a regressor's true numbers.
    train : (X, y), optional
        The training rows, which give a BudgetedNeuron a budget slider. One with a naive Bayes
        method has a slider from its own counts.
    within, cutoff : float, optional
        For a regressor, as in `ReasonView`.

    Returns
    -------
    Dashboard

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example()
    >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(X, y)
    >>> ew.explain(neuron, X, y)
    Dashboard: Budget 5; 88.0% accurate on the 100 rows shown; ...
    """
    return Dashboard(model, X, y, train=train, within=within, cutoff=cutoff)
