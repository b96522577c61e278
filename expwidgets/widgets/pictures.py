"""A view's static picture, as the bytes of an image file."""

import io
import warnings
from typing import Any, Protocol

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

FORMATS = ("png", "svg", "pdf")
_WIDE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")


class Picture(Protocol):
    @property
    def figure_size(self) -> tuple[float, float]:
        """The width and the height in inches."""

    def plot(self, ax: Axes) -> None: ...


def render(picture: Picture, file_format: str, dpi: int) -> bytes:
    """The user's matplotlib style and backend play no part."""
    from matplotlib import font_manager, style

    installed = font_manager.fontManager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed)]
    settings: Any = ["default", {"font.family": fonts, "svg.fonttype": "none"}]
    with style.context(settings), io.BytesIO() as buffer, warnings.catch_warnings():
        # Which glyphs are missing depends on the machine, and nbval would compare the warning.
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(picture.figure_size, dpi)
        FigureCanvasAgg(figure)
        picture.plot(figure.add_subplot())
        # A figure that held the engine would be drawn twice.
        ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.12).execute(figure)
        figure.savefig(buffer, format=file_format, dpi=dpi)
        return buffer.getvalue()
