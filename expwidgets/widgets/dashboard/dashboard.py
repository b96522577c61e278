"""The dashboard: the views of one model, linked."""

import os
from dataclasses import replace
from pathlib import Path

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
from ..circuit_view.layout import Outcomes
from ..export import Snapshot, State
from ..framing import Truth
from ..reason_view.reason_view import ReasonView
from ..row_choice import RowChoice
from ..selection import Selection
from ..view import Action, View, ViewData, bundle, embedded, undone_on_error
from ..weight_bars.weight_bars import WeightBars
from .budgets import Choice, Slider, TrainingRows
from .composite import CompositeView
from .dashboard_data import DashboardData
from .model_summary import ModelSummary
from .sections import section_of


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
    alternative : int
        A trait. 0 shows the card of that budget, and 1 to 10 its `alternatives` on `train`.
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
    _points: traitlets.List[State | None] = traitlets.List().tag(sync=True)
    """The figures of the budgets measured so far, from the smallest up. None where that failed."""
    _unfolded = traitlets.Dict().tag(sync=True)
    """By part, whether the user left it unfolded, so that a saved page opens the same way."""
    budget = traitlets.CInt(allow_none=True, default_value=None).tag(sync=True)
    alternative = traitlets.CInt(0, min=0)
    show_circuit = traitlets.Bool(False).tag(sync=True)
    reasons: ReasonView | None = None
    bars: WeightBars | None = None
    table: BudgetHeatmap | None = None
    _circuit: CircuitView | None = None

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
        self._choice = Choice(self._slider.start)
        self._summaries: dict[Choice, ModelSummary] = {}
        self._note = self._slider.note
        with embedded():
            self._build(X, y, within, cutoff)
        views: dict[str, View | None] = {
            "reasons": self.reasons,
            "bars": self.bars,
            "table": self.table,
            "circuit": self._circuit,
        }
        parts = {name: view for name, view in views.items() if view}
        budgets = self._slider.budgets
        payload = {
            "parts": [section_of(name, self._summaries.get(self._choice)) for name in parts],
            "budgets": budgets,
            "hasPlot": len(budgets) > 1 and y is not None,
        }
        super().__init__(
            parts,
            _payload=payload,
            _summary=self._summarise(self._choice),
            budget=budgets[self._choice.position] if budgets else None,
        )
        self._link_parts()
        self.observe(self._move, ["budget", "alternative"])

    @property
    def model(self) -> ModelLike:
        """The model on screen."""
        return self._slider.model_of(self._choice)

    @property
    def circuit(self) -> CircuitView | None:
        """The circuit of the model on screen, if it has one at hand."""
        if not (self.reasons and self._circuit and self._summary["hasCircuit"]):
            return None
        self._circuit.selection = self.reasons.selection
        return self._circuit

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
        self._summaries[self._choice] = summary
        if not summary.has_weights:
            self.bars = WeightBars(frequencies(engine.domain, summary.overview.reasons))
            self.bars._engine = summary.engine
        elif measured is None:
            self.bars = WeightBars(engine)
        if self._slider.budgets:
            self.table = self._slider.table()
        if summary.drawing.circuit is not None:
            outcomes = Outcomes()
            if engine.has_labels:
                outcomes = Outcomes.of(summary.framing.class_names, 1)
            self._circuit = CircuitView(summary.drawing.circuit)
            self._circuit._share(selection, self._circuit_of, outcomes)

    def _link_parts(self) -> None:
        if self.reasons and self.bars and self.bars.label is not None:
            self.bars.class_index = self.reasons.selection.query.class_index
            self.reasons.observe(self._follow_prediction, "selection")
        if self.reasons and self._circuit:
            self.reasons.observe(self._update_circuit, "selection")
            self.observe(self._update_circuit, "show_circuit")
            back = traitlets.dlink((self._circuit, "selection"), (self.reasons, "selection"))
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
        if self.reasons and self._circuit and self.show_circuit:
            self._circuit.selection = self.reasons.selection

    def _circuit_of(self, engine: Engine) -> Circuit | None:
        summaries = (summary for summary in self._summaries.values() if summary.engine is engine)
        return next((summary.drawing.circuit for summary in summaries), None)

    # The slider.

    def _summary_of(self, choice: Choice) -> ModelSummary:
        if choice not in self._summaries:
            first = self._summaries[Choice(self._slider.start)]
            model = self._slider.model_of(choice)
            framing = replace(first.framing, engine=engine_of(model))
            self._summaries[choice] = replace(first, model=model, framing=framing)
        return self._summaries[choice]

    def _summarise(self, choice: Choice) -> State:
        state: State = {"figures": [], "rules": None, "mistakes": None}
        notes = [self._note]
        if self.reasons:
            summary = self._summary_of(choice)
            state = summary.state
            notes.append(summary.drawing.note)
        return {
            **state,
            "position": choice.position,
            "alternatives": self._slider.stepper(choice),
            "notes": [note for note in notes if note],
        }

    def _measure_next(self) -> None:
        """A budget that fails is left out of the plot. Choosing it shows the error."""
        position = len(self._points)
        if position == len(self._slider.budgets):
            return
        try:
            point = self._summary_of(Choice(position)).point
        except Exception:
            point = None
        self._points = [*self._points, point]

    @traitlets.validate("budget")
    def _on_the_slider(self, proposal: Bunch) -> int | None:
        budgets = self._slider.budgets
        if not budgets:
            return None
        if proposal.value is None:
            return budgets[self._choice.position]
        return min(budgets, key=lambda budget: abs(budget - proposal.value))

    @undone_on_error
    def _move(self, change: Bunch) -> None:
        if change.name == "budget":
            choice = Choice(self._slider.budgets.index(change.new))
        else:
            choice = Choice(self._choice.position, change.new)
        if choice == self._choice:
            return
        # What is slow or likely to fail comes first, before any view has moved.
        with working("Fitting"):
            self._slider.model_of(choice)
            assert self.reasons is not None
            self._summarise(choice)
            selection = self.reasons.selection.under(self._summary_of(choice).engine)
            selection.answer_to(selection.kind)
        before = self._choice, self.reasons.selection
        with self.hold_sync():
            try:
                self._show(choice, selection)
            except BaseException:
                self._show(*before)
                raise

    def _show(self, choice: Choice, selection: Selection) -> None:
        assert self.reasons is not None
        assert self.bars is not None
        assert self.table is not None
        self.reasons.selection = selection
        self.bars._follow(selection.model)
        # No table leads to an alternative, so the browser hides the card's while it shows one.
        self.table._follow(self._slider.model_at(choice.position))
        self._summary = self._summarise(choice)
        self._choice = choice
        self.alternative = choice.alternative

    def _act(self, actions: list[Action]) -> None:
        # Of the budgets that a drag has passed, only the last is worth fitting.
        last = {action["kind"]: place for place, action in enumerate(actions)}
        for place in sorted(last.values()):
            match actions[place]:
                case {"kind": "budget", "budget": int(budget)}:
                    self.budget = budget
                case {"kind": "alternative", "number": int(number)}:
                    self.alternative = number
                case {"kind": "circuit", "open": bool(is_open)}:
                    self.show_circuit = is_open
                case {"kind": "measure"}:
                    # The user's own actions do not wait for it. The browser asks again.
                    if len(last) == 1:
                        self._measure_next()
                case action:
                    super()._act([action])

    # Text, pictures and files.

    @property
    def data(self) -> DashboardData:
        """What the view shows now, as plain data."""
        figures = [] if self.budget is None else [f"Budget {self.budget}"]
        if self.alternative:
            figures.append(f"alternative {self.alternative}")
        figures.extend(" ".join(figure) for figure in self._summary["figures"])
        notes = list(self._summary["notes"])
        confusions = self._summary_of(self._choice).confusions if self.reasons else None
        if confusions is not None and confusions.worst:
            notes.insert(0, f"Commonest mistakes: {confusions.worst}")
        parts: list[ViewData] = [view.data for view in (self.reasons, self.bars) if view]
        return DashboardData("; ".join(figures) or type(self.model).__name__, notes, parts)

    def _snapshot(self, rows: RowChoice) -> Snapshot:
        if self.reasons:
            rows = self.reasons._chosen(rows)
        if self.reasons and self._circuit:
            self._circuit.selection = self.reasons.selection
        snapshot = super()._snapshot(rows)
        if self.reasons:
            rules = self._summary_of(self._choice).saved_rules
            snapshot.state["_summary"] = {**self._summary, "rules": rules}
        return snapshot

    def save(self, path: str | os.PathLike[str], rows: RowChoice = None) -> None:
        # A page holds the whole plot, so the budgets that are still missing are fitted first.
        if self._payload["hasPlot"] and Path(path).suffix.lower() == ".html":
            with self._lock, progress(self._slider.budgets, "Budgets", "fit") as steps:
                for _ in steps:
                    self._measure_next()
        super().save(path, rows)

    save.__doc__ = View.save.__doc__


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
        The training rows, which give a BudgetedNeuron a budget slider and, on a table, its
        alternatives. One with a naive Bayes method has a slider from its own counts.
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
