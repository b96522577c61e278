"""ReasonView's data as js/src/reason_view reads it."""

import numpy as np

from ...logic.box import value_numbers
from ...logic.reason import Reason
from ..drawing import mark_size
from ..export import State
from ..view import pack
from .canvas import Canvas
from .form import Form
from .reason_data import ReasonData
from .reason_pictures import counted_keys
from .score import Score


def editor_payload(editor: Canvas | Form) -> State:
    if isinstance(editor, Form):
        return {"fields": editor.fields}
    image = {
        "shape": editor.shape,
        "isGrey": editor.is_grey,
        "paper": editor.paper,
        "ink": editor.ink,
    }
    return {"image": image}


def _canvas_frame(data: ReasonData, canvas: Canvas) -> State:
    selection = data.selection
    solid = data.solid_marks
    keys = canvas.keys(selection.is_change)
    return {
        "codes": pack(canvas.levels(selection), "uint8"),
        "conditions": data.conditions if canvas.is_grey else [keys[on] for on in solid.tolist()],
        "solid": pack(solid, "uint8"),
        "markSize": mark_size(canvas.shape, len(solid)),
        "keys": counted_keys(data, canvas),
        "exampleCodes": pack(canvas.levels_of_rows(selection, data.examples), "uint8"),
    }


def _form_frame(data: ReasonData, form: Form) -> State:
    selection = data.selection
    numbers = form.numbers(selection)
    cells = form.ranges(selection) | form.unread(selection)
    originals = form.originals(selection)
    features = range(len(selection.codes))
    return {
        "codes": pack(value_numbers(selection.model.domain, selection.codes), "int32"),
        "conditions": data.listed,
        "numbers": [numbers.get(feature, "") for feature in features],
        "cells": [cells.get(feature, "") for feature in features],
        "originals": [originals.get(feature) for feature in features],
        "used": pack(selection.model.support, "int32"),
    }


def _score_frame(score: Score) -> State:
    tally = None
    if score.tally is not None:
        # Most pixels have no points, and a file holds a frame for each row.
        features = np.flatnonzero(score.tally.points)
        pairs = np.column_stack([features, score.tally.points[features]])
        tally = {**score.tally._asdict(), "points": pairs.tolist()}
    return {
        "standing": score.sentence,
        "tally": tally,
        "gauge": None if score.gauge is None else score.gauge._asdict(),
        "chances": [chance._asdict() for chance in score.chances],
    }


def frame_of(data: ReasonData) -> State:
    selection = data.selection
    editor = data.editor
    drawn = _form_frame(data, editor) if isinstance(editor, Form) else _canvas_frame(data, editor)
    is_listed = selection.kind in ("sufficient", "contrastive")
    return {
        **drawn,
        **_score_frame(data.score),
        "reason": pack(data.marked, "int32"),
        "kind": selection.kind,
        "alternative": selection.alternative,
        "hasLater": is_listed and selection.reason is not None,
        "canScramble": selection.kind == "sufficient" and isinstance(selection.reason, Reason),
        "heated": data.heated,
        "heat": None if data.heat is None else pack(np.round(100 * data.heat), "uint8"),
        "heatNote": data.heat_note,
        "headline": data.headline,
        "caveat": data.caveat,
        "origin": data.origin,
        "turn": data.turn,
        "isScrambled": selection.held is not None,
        "scope": data.scope(is_beside_form=True),
        "offer": None if data.offer is None else data.offer._asdict(),
        "coverage": data.coverage,
        "examples": data.examples.tolist(),
        "exampleNames": [selection.names.written(row) for row in data.examples.tolist()],
    }
