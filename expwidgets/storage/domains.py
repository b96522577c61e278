"""The records of features and domains."""

from ..data.domain import Domain
from ..data.exact_features import ExactBinned, ExactCategorical, FlooredNumber
from ..data.features import Binary, Binned, Categorical, Feature, Group, Ignored, Number
from .layouts import FLAG, REAL, TEXT, VALUE, WHOLE, Fields, Form, Kind, Layout, optional, tuple_of
from .values import Entry, read_value, write_value

_NAME: Fields = {"name": ("name", VALUE)}
_NUMBERS: Fields = {
    "missing": ("missing", FLAG),
    "dates": ("is_date", FLAG),
    "time_zone": ("time_zone", TEXT),
    "zoneless": ("is_naive", FLAG),
}
_RANGES: Fields = {
    **_NAME,
    "thresholds": ("thresholds", tuple_of(REAL)),
    **_NUMBERS,
    "float32": ("is_single", FLAG),
    "column_precision": ("follows_dtype", FLAG),
    "whole": ("is_whole", FLAG),
    "common_values": ("common_values", tuple_of(REAL)),
    "special": ("special", tuple_of(REAL)),
}
_LABELS: Fields = {
    **_NAME,
    "categories": ("categories", tuple_of(TEXT)),
    "other": ("other", FLAG),
    "missing": ("missing", FLAG),
    "open": ("is_open", FLAG),
    "literal": ("is_literal", FLAG),
    "pooled_digests": ("pooled", tuple_of(TEXT)),
    "salt": ("salt", TEXT),
    "pooled_labels": ("lookalikes", tuple_of(TEXT)),
}
_NUMBER: Fields = {
    **_NAME,
    "low": ("low", REAL),
    "high": ("high", REAL),
    **_NUMBERS,
    "pixel": ("is_pixel", FLAG),
    "decimals": ("decimals", optional(WHOLE)),
    "common_values": ("common_values", tuple_of(REAL)),
}
_PATTERNS: Fields = {
    **_NAME,
    "columns": ("columns", tuple_of(VALUE)),
    "patterns": ("patterns", tuple_of(tuple_of(WHOLE))),
}
_FLOOR: Fields = {"floor": ("floor", REAL)}
_CELLS: Fields = {"cells": ("cells", tuple_of(VALUE)), "null_is_gap": ("none_is_gap", FLAG)}

FEATURES = {
    "bit": Layout(Binary, {**_NAME, "pixel": ("is_pixel", FLAG)}),
    "ranges": Layout(Binned, _RANGES),
    "labels": Layout(Categorical, _LABELS),
    "patterns": Layout(Group, _PATTERNS),
    "unused": Layout(Ignored, _NAME),
    "number": Layout(Number, _NUMBER),
    "exact_ranges": Layout(ExactBinned, {**_RANGES, **_FLOOR}),
    "exact_labels": Layout(ExactCategorical, {**_LABELS, **_CELLS}),
    "floored_number": Layout(FlooredNumber, {**_NUMBER, **_FLOOR}),
}
_FEATURE_KINDS = {layout.dataclass: kind for kind, layout in FEATURES.items()}


def _write_feature(feature: Feature) -> Entry:
    kind = _FEATURE_KINDS.get(type(feature))
    if kind is None:
        # A pickle keeps a feature of the user's making. A file refuses it.
        return write_value(feature)
    return {"kind": kind, **FEATURES[kind].write(feature)}


def _read_feature(entry: Entry) -> Feature:
    if not isinstance(entry, dict):
        return read_value(entry)
    return FEATURES[entry["kind"]].read(entry)


DOMAIN = Layout(
    Domain,
    {
        "columns": ("columns", tuple_of(VALUE)),
        "by_name": ("by_name", FLAG),
        "features": ("features", tuple_of(Form(_write_feature, _read_feature))),
        "fallback": ("fallback", optional(tuple_of(VALUE))),
        "image_shape": ("image_shape", optional(tuple_of(WHOLE))),
        "white": ("white", WHOLE),
        "on_from": ("on_from", REAL),
        "pixel_type": ("pixel_type", optional(TEXT)),
        "premise": ("premise", TEXT),
    },
)

KINDS = {
    "domain": Kind(
        Domain, DOMAIN.write, DOMAIN.read, frozenset(name for name, _ in DOMAIN.fields.values())
    )
}
