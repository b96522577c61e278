"""A view made of other views, all over one connection.

Each part's state travels as traits of the whole, named "part:trait". So the parts change in one
message and never show two different models, and a saved file mounts them as the live view does.
"""

from collections.abc import Mapping
from types import MappingProxyType

import traitlets

from ..export import Snapshot, State
from ..row_choice import RowChoice
from ..view import View


class CompositeView(View):
    _parts: Mapping[str, View] = MappingProxyType({})
    _links: tuple[traitlets.link | traitlets.directional_link, ...] = ()

    def __init__(self, parts: Mapping[str, View], **traits: object) -> None:
        """The parts must have been made under `embedded`."""
        self._parts = parts
        sources = {
            f"{name}:{key}": (part, key)
            for name, part in parts.items()
            for key in part._shared_keys
        }
        mirrors = {
            name: traitlets.Any(getattr(part, key)).tag(sync=True)
            for name, (part, key) in sources.items()
        }
        self._sources = sources
        self.add_traits(**mirrors)
        super().__init__(**traits)
        self._links = tuple(
            traitlets.link(source, (self, name)) for name, source in sources.items()
        )
        # An action on one part moves the others, so they share a lock.
        for part in parts.values():
            part._lock = self._lock

    def _receive(self, _: object, message: State, buffers: list[bytes]) -> None:
        if "part" not in message:
            super()._receive(self, message, buffers)
            return
        with self._lock, self.hold_sync():
            self._parts[message["part"]]._receive(self, message, buffers)

    def set_state(self, sync_data: State) -> None:
        """Take the traits that the browser has set, and send back any that a part did not take."""
        with self._lock:
            super().set_state(sync_data)
            for name in sync_data.keys() & self._sources.keys():
                part, key = self._sources[name]
                setattr(self, name, getattr(part, key))

    def _snapshot(self, rows: RowChoice) -> Snapshot:
        state = super()._snapshot(rows).state
        frames = {}
        count = 0
        for name, part in self._parts.items():
            snapshot = part._snapshot(rows)
            state.update({f"{name}:{key}": value for key, value in snapshot.state.items()})
            frames.update({f"{name}:{key}": value for key, value in snapshot.frames.items()})
            count = max(count, snapshot.rows)
        return Snapshot(state, frames, count)

    def close(self) -> None:
        """Take the view and its parts off the screen, and free their memory."""
        for link in self._links:
            link.unlink()
        self._links = ()
        for part in self._parts.values():
            part.close()
        super().close()
