"""What ReasonView shows for one input, in words and as a static picture."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...data.arrays import Floats, Indices, Label, Labels, Mask
from ...data.wording import written
from ...limits import TooLargeError
from ...logic.answers import Contrast, count_text
from ...logic.reason import Reason
from ..drawing import counted, shorten
from ..fingerprint import ModelDigests, digest
from ..framing import Framing
from ..selection import PROBABILITY, Selection
from . import sentences
from .canvas import Canvas
from .form import Form
from .reason_pictures import conditions_height, plot_conditions, plot_image
from .score import Score, score_of

_MOST_EXAMPLES = {"feature": 6, "pixel": 12}
_CONDITIONS_IN_TEXT = 8
_RANGES_IN_TEXT = 4
_LONG_CLASS_NAME = 24
# A certain reason with more features than this is long, and a probable one is offered.
_LONG = {"feature": 6, "pixel": 30}


class Shading(NamedTuple):
    shares: Floats | None
    note: str


class Offer(NamedTuple):
    """A way from a long certain reason to the probable one, or back."""

    kind: str
    label: str
    sizes: str
    """How long the two reasons are, once both have been found."""


@dataclass(frozen=True, eq=False)
class ReasonData:
    selection: Selection
    framing: Framing
    editor: Canvas | Form
    labels: Labels | None
    """The label of each of the selection's rows."""
    heated: bool
    digests: ModelDigests
    saved_rows: Indices | None = None
    """In a file, the only rows that may serve as examples."""

    @property
    def prediction(self) -> Label:
        return self.selection.query.prediction

    @property
    def noun(self) -> str:
        return "pixel" if isinstance(self.editor, Canvas) else "feature"

    # The reason.

    @property
    def marked(self) -> tuple[int, ...]:
        """The features of the reason."""
        reason = self.selection.reason
        if reason is None:
            return ()
        return reason.kept if isinstance(reason, Reason) else reason.changed

    @cached_property
    def conditions(self) -> list[str]:
        reason = self.selection.reason
        return [] if reason is None else reason.conditions

    @property
    def listed(self) -> list[str]:
        """The conditions, or for a form, the changes from the row's own values."""
        reason = self.selection.reason
        if isinstance(reason, Contrast) and isinstance(self.editor, Form):
            return self.editor.changes(self.selection, reason)
        return self.conditions

    @cached_property
    def solid_marks(self) -> Mask:
        """For each pixel of an image's reason, whether its mark is solid."""
        assert isinstance(self.editor, Canvas)
        return self.editor.solid_marks(self.selection.reason, self.selection.codes)

    @cached_property
    def covered(self) -> Indices:
        """The other rows that the reason covers."""
        reason = self.selection.reason
        if not isinstance(reason, Reason):
            return np.arange(0)
        rows = reason.rows_covered(self.selection.rows)
        return rows[rows != self.selection.row]

    @cached_property
    def examples(self) -> Indices:
        """The first few covered rows after the selected one, wrapping round."""
        rows = self.covered
        if self.saved_rows is not None:
            is_saved = np.zeros(len(self.selection.rows), bool)
            is_saved[self.saved_rows] = True
            rows = rows[is_saved[rows]]
        first = rows.searchsorted(self.selection.row)
        return np.concatenate([rows[first:], rows[:first]])[: _MOST_EXAMPLES[self.noun]]

    @cached_property
    def _shading(self) -> Shading:
        if not self.heated:
            return Shading(None, "")
        try:
            total, counts = self.selection.query.count_sufficient()
        except TooLargeError as error:
            return Shading(None, f"No shading: {error}")
        shares = np.array([count / total for count in counts])
        if total == 1:
            return Shading(shares, "This is the only sufficient reason.")
        return Shading(
            shares, f"More green is in more of the {count_text(total)} sufficient reasons."
        )

    @property
    def heat(self) -> Floats | None:
        """For each feature, the share of all the sufficient reasons that hold it."""
        return self._shading.shares

    @property
    def heat_note(self) -> str:
        return self._shading.note

    @cached_property
    def offer(self) -> Offer | None:
        selection = self.selection
        if selection.is_change or selection.held is not None:
            return None
        certain = selection.answer_to("sufficient").reason
        if certain is None or len(certain) <= _LONG[self.noun]:
            return None
        # The probable reason takes longer to find, so it waits until it is asked for.
        found = selection.answers.get(("probable", 0))
        sizes = ""
        if found is not None and found.reason is not None:
            sizes = (
                f"A certain reason takes {counted(len(certain), self.noun)}, "
                f"and a {PROBABILITY:.0%} one takes {len(found.reason):,}."
            )
        if selection.kind == "probable":
            return Offer("sufficient", "Show the certain reason", sizes)
        return Offer("probable", f"Show a {PROBABILITY:.0%} reason", sizes)

    # The words.

    @property
    def headline(self) -> list[str]:
        """The opening sentence. Every second part is stressed."""
        return sentences.headline(self.selection, self.framing, self.noun)

    @property
    def caveat(self) -> str:
        return sentences.caveat(self.selection)

    @property
    def title(self) -> str:
        """The headline and its caveat as plain text."""
        return f"{''.join(self.headline)} {self.caveat}".rstrip()

    @cached_property
    def score(self) -> Score:
        return score_of(self.selection, self.framing)

    @property
    def turn(self) -> list[str]:
        return sentences.turn(self.selection, self.framing)

    def _label_text(self, labels: Labels) -> str:
        label = labels[self.selection.row]
        return written(label) if self.framing.regressor else str(label)

    @property
    def origin(self) -> str:
        """Which row this is."""
        parts = [f"Row {self.selection.name}"]
        if self.labels is not None:
            verb = "actually" if self.framing.regressor else "labelled"
            parts.append(f"{verb} {self._label_text(self.labels)}")
        if self.selection.held is not None:
            parts.append("scrambled")
        elif self.selection.edit_count:
            parts.append(f"with {counted(self.selection.edit_count, 'edit')}")
        return ", ".join(parts)

    def for_picture(self, text: str) -> str:
        """The text with its long class names cut, so that they leave room for the rest."""
        names = [name for name in self.framing.class_names if len(name) > _LONG_CLASS_NAME]
        for name in sorted(names, key=len, reverse=True):
            text = text.replace(name, shorten(name, _LONG_CLASS_NAME))
        return text

    @property
    def caption(self) -> tuple[str, str]:
        """Two short lines: the row with its label, and its prediction."""
        selection = self.selection
        row = f"row {selection.name}"
        if self.labels is not None:
            row += f": {self._label_text(self.labels)}"
        is_mistake = selection.label_index not in (None, selection.query.class_index)
        verb = "taken for" if is_mistake else "predicted"
        return row, f"{verb} {self.framing.name_of(self.prediction)}"

    @property
    def coverage(self) -> str:
        selection = self.selection
        if not isinstance(selection.reason, Reason):
            return ""
        if not len(self.covered):
            return "The same reason covers no other row."
        others = counted(len(selection.rows) - 1, "row")
        text = f"The same reason covers {len(self.covered):,} of the other {others}"
        if selection.wanted is None:
            return f"{text}."
        agree = np.count_nonzero(selection.wanted[self.covered] == selection.query.class_index)
        verb = "actually" if self.framing.regressor else "labelled"
        return f"{text}, {agree:,} of them {verb} {self.framing.name_of(self.prediction)}."

    def scope(self, is_beside_form: bool = False) -> str:
        """The ranges of numbers that the proof covers. It is empty if it covers all numbers."""
        reason = self.selection.reason
        if not isinstance(reason, Reason) or reason.distribution or reason.scope is None:
            return ""
        if isinstance(self.editor, Canvas):
            return sentences.grey_scope(reason.scope)
        ranges = self.editor.ranges(self.selection)
        if not ranges:
            return ""
        if is_beside_form:
            return "The proof covers each number over the range beside it."
        features = reason.domain.features
        parts = [f"{features[i].name} {text}" for i, text in ranges.items()]
        if len(parts) > _RANGES_IN_TEXT:
            parts[_RANGES_IN_TEXT:] = [f"and {counted(len(parts) - _RANGES_IN_TEXT, 'more range')}"]
        return f"The proof covers {', '.join(parts)}."

    @property
    def sizes(self) -> str:
        """Beside a probable reason, how long the certain one is."""
        return self.offer.sizes if self.selection.kind == "probable" and self.offer else ""

    def text(self) -> str:
        rule = " and ".join(self.conditions[:_CONDITIONS_IN_TEXT])
        if len(self.marked) > _CONDITIONS_IN_TEXT:
            rule += f" and {len(self.marked) - _CONDITIONS_IN_TEXT:,} more"
        marked = np.array(self.marked, np.intp)
        model = self.digests.of(self.selection.model)
        state = digest(self.selection.codes, marked, self.covered, model)
        lines = [
            f"ReasonView: {self.origin}",
            self.title,
            rule,
            self.sizes,
            self.scope(),
            self.coverage,
            self.heat_note,
            f"digest {state}",
        ]
        return "\n".join(filter(None, lines))

    @property
    def figure_size(self) -> tuple[float, float]:
        if isinstance(self.editor, Form):
            return 7.6, conditions_height(self)
        height, width = self.editor.shape
        return 7.6, float(np.clip(0.7 + 3 * height / width, 2.9, 3.7))

    def plot(self, ax: Axes) -> None:
        if isinstance(self.editor, Form):
            plot_conditions(self, ax)
        else:
            plot_image(self, self.editor, ax)
