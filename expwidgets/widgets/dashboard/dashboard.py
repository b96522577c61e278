"""The dashboard: the views of one model, linked."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import traitlets
from matplotlib.axes import Axes

from ...adapters.models import engine_of
from ...encoding.targets import class_numbers, known_labels
from ...logic.diagrams.circuit import Circuit
from ...progress import progress, working
from ..budget_heatmap.budget_heatmap import BudgetHeatmap
from ..circuit_view.circuit_view import CircuitView
from ..drawing import panels
from ..reason_view.reason_view import ReasonView
from ..view import View, ViewData, bundle, embedded
from ..weight_bars.weight_bars import WeightBars
from .confusions import Confusions
from .stops import Stop, models_of


@dataclass(frozen=True, eq=False)
class DashboardData:
    summary: str
    notes: list[str]
    parts: list[ViewData]

    def text(self) -> str:
        return "\n".join(
            [f"Dashboard: {self.summary}", *(p.text() for p in self.parts), *self.notes]
        )

    @property
    def figure_size(self) -> tuple[float, float]:
        return 7.6, 0.6 + sum(part.figure_size[1] for part in self.parts)

    def plot(self, ax: Axes) -> None:
        heights = np.array([part.figure_size[1] for part in self.parts])
        gap, tops = 0.95 / heights.sum(), 1 - (heights.cumsum() - heights) / heights.sum()
        shares = heights / heights.sum()
        boxes = [
            (0, top - share + 0.3 * gap, 1, share - 0.9 * gap)
            for top, share in zip(tops, shares, strict=True)
        ]
        for part, panel in zip(self.parts, panels(ax, self.summary, *boxes), strict=True):
            part.plot(panel)


class Dashboard(View):
    """What `ew.explain` returns. `reasons`, `bars`, `table` and `circuit` are its views, or None.

    `budget` is a trait, which moves to the nearest budget on the slider, and `model` is the model
    on screen. The user's own model is never changed. `show_circuit` unfolds the circuit.
    """

    _esm = bundle("dashboard.js")
    reasons: ReasonView | None = None
    bars: WeightBars | None = None
    table: BudgetHeatmap | None = None
    circuit: CircuitView | None = None
    _links: Any = ()
    _confusions: Confusions | None = None
    _summary = traitlets.Dict().tag(sync=True)
    show_circuit = traitlets.Bool(False).tag(sync=True)
    budget = traitlets.CInt(allow_none=True, default_value=None).tag(sync=True)

    @working("Explaining")
    def __init__(self, model: Any, X: Any, y: Any = None, *, train: Any = None) -> None:
        self._models, position, note = models_of(model, train)
        self._budgets = [own.fitted_budget_ for own in self._models if hasattr(own, "table_of")]
        model, self._notes, self._stops = self._models[position], [note] * bool(note), list[Stop]()
        with embedded():
            self._build(model, X, y, position)
        self._parts: dict[str, Any] = {
            name: view
            for name in ("reasons", "bars", "table", "circuit")
            if (view := getattr(self, name))
        }
        with progress(self._stops, "Explaining", "model") as stops:
            points = [[stop.overview.mean_length, stop.accuracy] for stop in stops]
        payload: dict[str, Any] = {
            "parts": list(self._parts),
            "budgets": self._budgets,
            "points": points,
        }
        payload["positive"] = [str(stop.engine.labels[-1]) for stop in self._stops[:1]]
        payload["refined"] = getattr(model, "is_refined_", False)
        # The views have no connection of their own: their state travels as traits of this one.
        mirrors = {
            f"{n}:{key}": (view, key) for n, view in self._parts.items() for key in view.shared_keys
        }
        self.add_traits(
            **{
                name: traitlets.Any(getattr(*source)).tag(sync=True)
                for name, source in mirrors.items()
            }
        )
        self._position = position
        super().__init__(
            _payload=payload,
            _summary=self._summarise(),
            budget=self._budgets[position] if self._budgets else None,
        )
        self._links = [traitlets.link(source, (self, name)) for name, source in mirrors.items()]
        if self.reasons and self.circuit:
            self.reasons.observe(self._update_circuit, "selection")
            self.observe(self._update_circuit, "show_circuit")
            self._links.append(
                traitlets.dlink((self.circuit, "selection"), (self.reasons, "selection"))
            )
        self.observe(self._move, "budget")
        self.on_msg(self._pass_on)

    def _build(self, model: Any, X: Any, y: Any, position: int) -> None:
        try:
            engine: Any = engine_of(model)
        except (TypeError, ValueError) as error:
            # A network always has weights to show. Anything else is the user's mistake.
            if not hasattr(model, "module_"):
                raise
            predictions = model.predict(X)
            engine, regressor = None, not hasattr(model, "classes_")
            if y is not None and not regressor:
                labels = model.classes_.tolist()
                sides = known_labels(X, y, len(predictions), labels), predictions
                self._confusions = Confusions.of(labels, *(class_numbers(s, labels) for s in sides))
            way = "A regressor makes no decision. For reasons, fit a classifier on y >= a limit."
            self._notes.append(way if regressor else f"No reasons: {error}")
        if engine is None or engine.has_labels:
            self.bars = WeightBars(model)
        if engine is None:
            return
        self.reasons = reasons = ReasonView(engine, X, y)
        shown = reasons.selection
        if self.bars and len(engine.labels) > 2 and self.bars.label is not None:
            reasons.observe(self._follow_prediction, "selection")
            self.bars.class_index = shown.query.class_index
        for i, own in enumerate(self._models):
            its = engine if i == position else engine_of(own)
            self._stops.append(Stop(own, its, shown.rows, reasons.data.labels, shown.wanted))
        if hasattr(model, "table_of"):
            self.table = BudgetHeatmap(self._models[-1], hide_unused=True)
            self.table.follow(model)
        if isinstance(circuit := self._stops[position].circuit, Circuit):
            self.circuit = CircuitView(circuit)
            self.circuit.share(reasons.selection, self._stops)

    @property
    def model(self) -> Any:
        return self._models[self._position]

    def _summarise(self) -> dict[str, Any]:
        if not self._stops:
            own = self._confusions
            found = {"figures": [own.figure], "mistakes": own.matrix} if own else {"figures": []}
            return {"position": 0, "rules": None, "notes": self._notes, **found}
        stop = self._stops[self._position]
        notes = self._notes + ([stop.circuit] if isinstance(stop.circuit, str) else [])
        drawn = isinstance(stop.circuit, Circuit)
        return {
            "position": self._position,
            "figures": stop.figures,
            "rules": stop.rules,
            "mistakes": stop.confusions and stop.confusions.matrix,
            "notes": notes,
            "hasCircuit": drawn,
        }

    @traitlets.validate("budget")
    def _on_the_slider(self, proposal: Any) -> int | None:
        if not self._budgets or proposal.value is None:
            return self._budgets[self._position] if self._budgets else None
        return min(self._budgets, key=lambda budget: abs(budget - proposal.value))

    def _move(self, change: Any) -> None:
        if not (self.reasons and self.bars and self.table):
            return
        self._position = self._budgets.index(change.new)
        stop, selection = self._stops[self._position], self.reasons.selection
        with self.hold_sync():
            self.reasons.selection = replace(selection.asking(selection.kind), model=stop.engine)
            self.bars.follow(stop.engine.neuron)
            self.table.follow(stop.model)
            self._summary = self._summarise()

    def _follow_prediction(self, change: Any) -> None:
        """Show the weights of the class predicted, until the user picks another."""
        if self.bars and change.new.query.class_index != change.old.query.class_index:
            self.bars.class_index = change.new.query.class_index

    def _update_circuit(self, _: Any) -> None:
        """Laying a circuit out is the slowest part of an answer, so a folded one waits."""
        if self.reasons and self.circuit and self.show_circuit:
            self.circuit.selection = self.reasons.selection

    def _pass_on(self, _: Any, message: Any, buffers: Any) -> None:
        with self.hold_sync():
            self._parts[message["part"]]._receive(self, message, buffers)

    @property
    def data(self) -> DashboardData:
        figures = [" ".join(figure) for figure in self._summary["figures"]]
        summary = "; ".join([f"Budget {self.budget}"] * bool(self._budgets) + figures)
        parts: list[ViewData] = [view.data for view in (self.reasons, self.bars) if view]
        worst = (self._summary.get("mistakes") or {}).get("worst")
        notes = [f"Commonest mistakes: {worst}"] * bool(worst) + self._summary["notes"]
        return DashboardData(summary or type(self.model).__name__, notes, parts)

    def _offline(self, rows: Any) -> tuple[dict[str, Any], dict[str, list[Any]], int]:
        state, frames, count = self._state_to_share(), dict[str, list[Any]](), 0
        if self.reasons and self.circuit:
            self.circuit.selection = self.reasons.selection
        # The listed reasons are those of rows that the user has not chosen.
        state["_summary"] = self._summary | {"rules": None}
        rows = self.reasons._chosen(rows) if self.reasons else rows
        for name, view in self._parts.items():
            own, own_frames, held = view._offline(rows)
            state |= {f"{name}:{key}": own[key] for key in view.shared_keys}
            frames |= {f"{name}:{key}": value for key, value in own_frames.items()}
            count = max(count, held)
        return state, frames, count

    def close(self) -> None:
        while self._links:
            self._links.pop().unlink()
        for view in vars(self).get("_parts", {}).values():
            view.close()
        super().close()


def explain(model: Any, X: Any, y: Any = None, *, train: Any = None) -> Dashboard:
    """Every view that a model can give on the rows of `X`, linked.

    A BudgetedNeuron gets a budget slider from `train=(X, y)`, or from its own counts if its method
    is a naive Bayes one. `model` may also be an `ew.budget_path`.
    """
    return Dashboard(model, X, y, train=train)
