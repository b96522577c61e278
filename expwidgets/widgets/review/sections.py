"""The sections of a review, as sentences, tables and charts."""

from dataclasses import replace

import numpy as np

from ...analysis.charts import share_chart
from ...analysis.printing import (
    Bars,
    Charts,
    Conjunction,
    Grid,
    Part,
    Tagged,
    group_starts,
    percent,
)
from ...analysis.review.card_lines import CardLine
from ...analysis.review.figures import Figures
from ...analysis.review.performance import Bands
from ...analysis.review.pooling import FEWEST

_MOST_NAMES = 200


def _section(title: str, *parts: Part) -> list[Part]:
    return [Tagged("h2", title), *parts]


def _note(words: str) -> Tagged:
    return Tagged("small", words)


def _subject(figures: Figures) -> str:
    return "" if figures.subject is None else str(figures.labels[figures.subject])


def headline(figures: Figures, name: str) -> str:
    text = f"This {name} is right on {figures.accuracy:.1%} of {figures.rows:,} rows"
    if figures.auc is None:
        return f"{text}."
    if len(figures.labels) == 2:
        return f"{text}, with an AUC of {figures.auc:.3f}."
    if figures.subject is None:
        return f"{text}, with a mean AUC of {figures.auc:.3f} for one class against the rest."
    return f"{text}, with an AUC of {figures.auc:.3f} for {_subject(figures)} against the rest."


def card_section(figures: Figures) -> list[Part]:
    card = figures.card
    if card is None:
        return []
    labels = list(map(str, figures.labels))
    titles = labels
    rule = "Add up each class's points. The highest score wins, and a tie goes to the first."
    if card.threshold is not None:
        titles = ["Points"]
        rule = f"Add up the points: {labels[1]} from {card.threshold} up, otherwise {labels[0]}."
    header = ["Condition", *titles, "Rows", *(f"Labelled {name}" for name in card.outcomes)]
    lines = list(card.lines)
    if any(card.start) or not lines:
        lines.insert(0, CardLine("", "Start with", card.start, figures.rows, ()))
    rows = []
    for line in lines:
        points = [f"{number:+d}" if number else "0" for number in line.points]
        count = line.rows if isinstance(line.rows, str) else f"{line.rows:,}"
        shares = [f"{rate:.1%}" for rate in line.rates] or [""] * len(card.outcomes)
        rows.append([line.condition, *points, count, *shares])
    bars = {}
    if card.threshold is not None:
        bars[1] = Bars.of_points([line.points[0] for line in lines])
    if len(card.outcomes) == 1:
        bars[len(header) - 1] = Bars.of_shares([sum(line.rates) for line in lines])
    grid = Grid([header, *rows], bars=bars, firsts=group_starts([line.feature for line in lines]))
    tables: list[Part] = [grid]
    if card.threshold is None:
        # Side by side, the points and the rates of several classes would not fit a page.
        split = 1 + len(titles)
        rates = [[row[0], *row[split:]] for row in grid.rows]
        rate_bars = {column - len(titles): bar for column, bar in bars.items()}
        tables = [
            replace(grid, rows=[row[:split] for row in grid.rows], bars={}),
            "This is how the rows of each bin turned out.",
            replace(grid, rows=rates, bars=rate_bars),
        ]
    note = "A row takes one line of each feature."
    if any(isinstance(line.rows, str) for line in lines):
        note += f" A bin of under {FEWEST} rows is counted together with its neighbour."
    return _section("The card", rule, *tables, _note(note))


def _charts(figures: Figures, bands: Bands) -> Charts:
    subject = _subject(figures)
    pictures = []
    if figures.subject is not None:
        hits = np.append(0, bands.hits.cumsum())
        misses = np.append(0, (bands.rows - bands.hits).cumsum())
        across = "False positive rate"
        up = "True positive rate"
        pictures.append(share_chart("ROC curve", across, up, misses / misses[-1], hits / hits[-1]))
    if bands.chances is not None:
        across = "Chance of the prediction" if figures.subject is None else f"Chance of {subject}"
        up = "Right" if figures.subject is None else f"Labelled {subject}"
        shares = bands.hits / bands.rows
        pictures.append(share_chart("Calibration", across, up, bands.chances, shares, bands.rows))
    return Charts(pictures)


def performance_section(figures: Figures) -> list[Part]:
    bands = figures.bands
    error = None if bands is None else bands.calibration_error
    sentence = "The model gives no chances, so it has no calibration."
    if error is not None:
        sentence = (
            f"On average, a band's chance is {100 * error:.1f} percentage points from how its "
            "rows turned out."
        )
    columns = {
        "Label": [line.label for line in figures.classes],
        "Rows": [f"{line.rows:,}" for line in figures.classes],
        "Share": [f"{line.rows / figures.rows:.1%}" for line in figures.classes],
        "Predicted rightly": [f"{line.recall:.1%}" for line in figures.classes],
    }
    if len(figures.labels) > 2 and figures.auc is not None:
        columns["AUC"] = [
            "–" if line.auc is None else f"{line.auc:.3f}" for line in figures.classes
        ]
    charts = [] if bands is None else [_charts(figures, bands)]
    return _section("Ranking and calibration", sentence, *charts, Grid.of(columns))


def _band_names(figures: Figures, bands: Bands) -> list[str]:
    lows = bands.lows
    highs = np.append(np.inf, lows[:-1])
    if bands.measure == "chance":
        return [
            f"{max(low, 0):.0%} to {min(high, 1):.0%}"
            for low, high in zip(lows, highs, strict=True)
        ]
    if bands.measure == "score":
        highs = highs - 1
        if figures.subject == 0:
            lows, highs = -highs, -lows
    names = []
    for low, high in zip(lows + 0.0, highs + 0.0, strict=True):
        if np.isinf(low):
            names.append("any" if np.isinf(high) else f"up to {high:.12g}")
        elif np.isinf(high):
            names.append(f"{low:.12g} or more")
        else:
            names.append(f"{low:.12g}" if low == high else f"{low:.12g} to {high:.12g}")
    return names


def cutoff_section(figures: Figures) -> list[Part]:
    bands = figures.bands
    if bands is None:
        return []
    subject = _subject(figures)
    getting = bands.rows.cumsum()
    rightly = bands.hits.cumsum()
    wrongly = getting - rightly
    names = _band_names(figures, bands)
    if bands.present is not None:
        names[bands.present] += " (now)"
    columns = [[bands.measure.capitalize(), *names], ["Rows", *(f"{n:,}" for n in bands.rows)]]
    if bands.chances is not None:
        columns.append(["Mean chance", *map(percent, bands.chances)])
    bars = {len(columns): Bars.of_shares(bands.hits / bands.rows)}
    if figures.subject is None:
        sentence = "What it would do to accept a prediction only from some chance up."
        titles = ["Right", "Accepted", "Rightly"]
    else:
        sentence = f"What it would do to give {subject} to one band and to those above it."
        titles = [f"Labelled {subject}", f"Get {subject}", "Rightly"]
    shares = [bands.hits / bands.rows, getting / getting[-1], rightly / getting]
    note = (
        f"The columns from “{titles[1]}” on are of that cutoff, and the others of the band alone."
    )
    if figures.subject is not None:
        errors = ["Wrongly denied", "Wrongly granted"]
        titles += errors if figures.is_favourable else ["Missed", "False alarms"]
        shares += [1 - rightly / rightly[-1], wrongly / wrongly[-1]]
        note += f" The last two are shares of the rows labelled {subject}, and of the others."
    if bands.measure == "margin":
        note += f" The margin is how far the model's score favours {subject}."
    for title, column in zip(titles, shares, strict=True):
        columns.append([title, *(f"{share:.1%}" for share in column)])
    grid = Grid([list(row) for row in zip(*columns, strict=True)], bars=bars)
    if bands.present is not None:
        grid = replace(grid, marked=grid.cells_of(bands.present))
    return _section("Cutoffs", sentence, grid, _note(note))


def audit_section(figures: Figures) -> list[Part]:
    if figures.audit is None:
        return []
    parts, notes = figures.audit._parts()
    # An audit on its own points to attributes, which a reader of this document does not have.
    notes = [note.replace("are in .proxies", "are in the full audit") for note in notes]
    if figures.audit.to_frame()["wrongly denied"].isna().any():
        notes.append(f"A dash stands for a rate that would rest on under {FEWEST} rows.")
    return _section(f"Audit by {figures.audit.by}", *parts, *map(_note, notes))


def proof_section(figures: Figures) -> list[Part]:
    title = "What is proven"
    if figures.pixels is not None:
        used, total = figures.pixels
        return _section(title, f"The model ignores {total - used:,} of the {total:,} pixels.")
    if not figures.findings:
        return _section(title, "Nothing: this model has no exact reasons. ew.wrap says why.")
    subject = _subject(figures)
    meanings = {
        "rising": ("Proven", f"Raising it never loses {subject}"),
        "falling": ("Proven", f"Lowering it never loses {subject}"),
        "ignored": ("Proven", "It never changes a decision"),
        "both ways": ("Not monotone", f"Raising it can gain {subject}, and can lose it"),
        "used": ("Used", "It changes some decisions"),
        "undecided": ("Undecided", "The search stopped short of an answer"),
    }
    rows = [["Result", "Meaning", "Columns"]]
    for finding, words in meanings.items():
        names = [str(name) for name, found in figures.findings.items() if found == finding]
        if len(names) > _MOST_NAMES:
            names[_MOST_NAMES:] = [f"and {len(names) - _MOST_NAMES:,} more"]
        if names:
            rows.append([*words, ", ".join(names)])
    sentence = (
        f"A proof holds for every input that the model accepts{figures.scope}, and not only for "
        "these rows."
    )
    note = "Other columns may stand in for an ignored one. "
    if figures.subject is None:
        note += "Directions are proven for one class: name it with favourable=."
    else:
        note += "Categories, gaps and special codes have no order, so no direction speaks of them."
    grid = Grid(rows, firsts=range(len(rows)), word_columns=3, wrap_at=44)
    return _section(title, sentence, grid, _note(note))


def _reason_columns(figures: Figures) -> list[Part]:
    columns = figures.reason_columns
    if not columns:
        return []
    rows = [["Predicts", "Column in the reason", "Reasons", "Share"]]
    for column in columns:
        count = f"{column.reasons:,} of {column.sampled:,}"
        share = f"{column.reasons / column.sampled:.0%}"
        rows.append([str(column.prediction), str(column.name), count, share])
    bars = {3: Bars.of_shares([column.reasons / column.sampled for column in columns])}
    firsts = group_starts([column.prediction for column in columns])
    grid = Grid(rows, bars=bars, firsts=firsts, word_columns=2)
    return ["These columns are in the most reasons, in a sample of the rows.", grid]


def reason_section(figures: Figures) -> list[Part]:
    if not figures.findings:
        return []
    title = "Commonest reasons"
    if not figures.reasons:
        sentence = f"The reasons differ from row to row: none that was found covers {FEWEST} rows."
        return _section(title, sentence, *_reason_columns(figures))
    rows = [["Predicts", "Because", "Rows", "Share", "Right"]]
    for reason in figures.reasons:
        words = Conjunction.of(reason.conditions or ["whatever the input"])
        shares = [f"{reason.share:.1%}", f"{reason.right:.1%}"]
        rows.append([str(reason.prediction), words, f"{reason.rows:,}", *shares])
    bars = {3: Bars.of_shares([reason.share for reason in figures.reasons])}
    grid = Grid(rows, bars=bars, firsts=range(len(rows)), word_columns=2, wrap_at=60)
    sentence = (
        f"Each is proven to force its prediction, whatever the other columns hold{figures.scope}."
    )
    note = (
        "They are chosen from the reasons of a sample of the rows, and counted on all. The share "
        "is of the rows with that prediction. A row can meet several."
    )
    return _section(title, sentence, grid, _note(note), *_reason_columns(figures))
