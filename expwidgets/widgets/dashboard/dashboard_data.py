"""What a dashboard shows, in words and as a static picture."""

from dataclasses import dataclass

from matplotlib.axes import Axes

from ..drawing import panels
from ..view import ViewData

# The inches above and below each part, which hold its headline and its caption.
_ABOVE = 0.57
_BELOW = 0.285


@dataclass(frozen=True, eq=False)
class DashboardData:
    summary: str
    notes: list[str]
    parts: list[ViewData]

    def text(self) -> str:
        parts = [part.text() for part in self.parts]
        return "\n".join([f"Dashboard: {self.summary}", *parts, *self.notes])

    @property
    def figure_size(self) -> tuple[float, float]:
        return 7.6, 0.6 + sum(part.figure_size[1] for part in self.parts)

    def plot(self, ax: Axes) -> None:
        heights = [part.figure_size[1] for part in self.parts]
        total = sum(heights)
        boxes = []
        bottom = total
        for height in heights:
            bottom -= height
            boxes.append((0.0, (bottom + _BELOW) / total, 1.0, (height - _ABOVE - _BELOW) / total))
        for part, panel in zip(self.parts, panels(ax, self.summary, *boxes), strict=True):
            part.plot(panel)
