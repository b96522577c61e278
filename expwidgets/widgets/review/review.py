"""`review`: one document on a model, for someone who will not run it."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass
from html import escape

import numpy as np

from ...analysis.printing import Part, Sheet, Tagged
from ...analysis.review.figures import Figures, figures_of
from ...analysis.review.pooling import FEWEST
from ...analysis.review.trial import Trial
from ...data.arrays import ColumnLike, Label, ModelLike, TableLike
from ...encoding.number_choice import ColumnThresholds
from ...files import FilePath, write_whole
from ...logic.engine import Engine
from ...progress import working
from ...storage.model_files import checksum_of
from . import sections

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ max-width: 900px; margin: 24px auto }}
@page {{ margin: 16mm; @bottom-right {{ content: counter(page); font: 9pt system-ui }} }}
@media print {{ :root {{ color-scheme: light }} body {{ margin: 0 }} }}
</style>
</head>
<body>{body}</body>
</html>
"""


@dataclass(frozen=True, eq=False, repr=False)
class Review(Sheet):
    """What `review` found. It shows in a notebook, prints as text, and saves as one file.

    Attributes
    ----------
    title, name : str
        The heading, and what kind of model it is.
    checksum : str or None
        The `sha256` of the file that `save` writes for the model. A model that has no such file
        gets that of its snapshot, and one with no snapshot None.
    figures : Figures
        The numbers behind each section.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example()
    >>> found = ew.review(ew.BudgetedNeuron.as_published(budget=5).fit(X, y), X, y)
    >>> found.figures.findings
    {'x0': 'rising', 'x1': 'rising', 'x2': 'ignored'}
    """

    title: str
    name: str
    figures: Figures
    checksum: str | None
    _has_file: bool

    def _identity(self) -> str:
        if self.checksum is None:
            return "The model has no checksum."
        if self._has_file:
            return f"SHA-256 of the model, as in its saved file: {self.checksum}"
        return f"SHA-256 of the model's snapshot: {self.checksum}"

    def _parts(self) -> tuple[list[Part], list[str]]:
        figures = self.figures
        parts = [
            Tagged("h1", self.title),
            sections.headline(figures, self.name),
            Tagged("small", self._identity()),
            Tagged("small", f"No figure here is about fewer than {FEWEST} rows."),
            *sections.card_section(figures),
            *sections.performance_section(figures),
            *sections.cutoff_section(figures),
            *sections.audit_section(figures),
            *sections.proof_section(figures),
            *sections.reason_section(figures),
        ]
        return parts, []

    def save(self, path: FilePath) -> None:
        """Write the review as one HTML file, which needs no script and no network.

        Parameters
        ----------
        path : str or path
            It ends in .html. For a PDF, print the file from a browser.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.poster_example()
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "review.html")
        ...     ew.review(ew.BudgetedNeuron(5).fit(X, y), X, y).save(path)
        ...     path.read_text(encoding="utf-8")[:15]
        '<!doctype html>'
        """
        if not str(path).lower().endswith((".html", ".htm")):
            raise ValueError(
                f"a review is saved as HTML, and {str(path)!r} does not end in .html. For a PDF, "
                "print that file from a browser."
            )
        page = _PAGE.format(title=escape(self.title), body=self._repr_html_())
        write_whole({path: page.encode(errors="xmlcharrefreplace")})


def _snapshot_checksum(engine: Engine | None) -> str | None:
    if engine is None:
        return None
    arrays = engine.fingerprint
    if engine.neuron is not None:
        arrays = engine.neuron.weights, np.asarray(engine.neuron.threshold)
    if not arrays:
        return None
    digest = hashlib.sha256(ascii((engine.domain.features, engine.labels)).encode())
    for array in map(np.asarray, arrays):
        digest.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()


def _name_of(model: ModelLike) -> str:
    """The class of the model, or of the one that was wrapped."""
    name = getattr(model, "_name", type(model).__name__)
    steps = getattr(model, "steps", None)
    return f"{type(steps[-1][1]).__name__} pipeline" if steps else str(name)


@working("Reviewing")
def review(
    model: ModelLike,
    X: TableLike,
    y: ColumnLike,
    by: Hashable | ColumnLike = None,
    favourable: Label = None,
    *,
    thresholds: ColumnThresholds | float | str = None,
    title: str = "Model review",
) -> Review:
    """A document on a classifier: its card, performance, cutoffs, audit, proofs and reasons.

    It holds no individual row: bins, bands, groups and reasons each cover at least five.

    Parameters
    ----------
    model : fitted classifier
        A model that is no score card gets all but the card.
    X : table or images
        Rows that the model was not fitted on give honest figures.
    y : one label per row
    by : column of X, or one value per row
        It adds an audit of these groups, and needs `favourable`.
    favourable : label
        The class that a row would want. Rates, cutoffs and directions speak of it. With two
        classes they otherwise speak of the second.
    thresholds : numbers or dates
        Where to cut `by`.
    title : str

    Returns
    -------
    Review
        It shows in a notebook, and has `.save("review.html")`.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example()
    >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(X, y)
    >>> round(ew.review(neuron, X, y).figures.auc, 2)
    0.95
    """
    trial = Trial.of(model, X, y, favourable)
    figures = figures_of(trial, model, X, y, by, thresholds)
    name = _name_of(model) if trial.card is None else "score card"
    try:
        return Review(str(title), name, figures, checksum_of(model), True)
    except TypeError:
        return Review(str(title), name, figures, _snapshot_checksum(trial.engine), False)
