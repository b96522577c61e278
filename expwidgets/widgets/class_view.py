"""What the views of weights share: one class at a time, where a neuron has more than two."""

import traitlets
from traitlets.utils.bunch import Bunch

from ..data.arrays import Label
from ..data.wording import listing
from .drawing import MapLayout
from .export import State
from .view import Action, View, pack, undone_on_error


def map_payload(layout: MapLayout | None) -> State | None:
    if layout is None:
        return None
    pixels = pack(layout.pixels, "int32")
    return {"shape": layout.shape, "markSize": layout.mark_size, "pixels": pixels}


class PerClassView(View):
    """A view with a choice of class. `class_index` is the trait behind `label`."""

    _class_names = traitlets.List(traitlets.Unicode()).tag(sync=True)
    class_index = traitlets.CInt().tag(sync=True)

    def __init__(self, labels: list[Label], label: Label | None, **traits: object) -> None:
        self._labels = labels
        class_index = self._index_of(label)
        super().__init__(
            _payload=self._payload_of(class_index),
            _class_names=[str(known) for known in labels],
            class_index=class_index,
            **traits,
        )
        self.observe(self._show_class, "class_index")

    def _payload_of(self, class_index: int) -> State:
        raise NotImplementedError

    def _index_of(self, label: Label | None) -> int:
        if label is None:
            return 0
        if label not in self._labels:
            choice = f"one of {listing(self._labels, 10)}" if self._labels else "left out here"
            raise ValueError(f"label must be {choice}, not {label!r}.")
        return self._labels.index(label)

    @property
    def label(self) -> Label | None:
        """The class on show, or None where the model has one set of weights."""
        return self._labels[self.class_index] if self._labels else None

    @label.setter
    def label(self, label: Label | None) -> None:
        self.class_index = self._index_of(label)

    @traitlets.validate("class_index")
    def _among_the_classes(self, proposal: Bunch) -> int:
        if not 0 <= proposal.value < max(1, len(self._labels)):
            raise ValueError(f"the model has no class number {proposal.value}.")
        return proposal.value

    @undone_on_error
    def _show_class(self, change: Bunch) -> None:
        self._payload = self._payload_of(change.new)

    def _act(self, actions: list[Action]) -> None:
        for action in actions:
            self._apply(action)

    def _apply(self, action: Action) -> None:
        match action:
            case {"kind": "class", "index": int(class_index)}:
                self.class_index = class_index
            case _:
                super()._act([action])
