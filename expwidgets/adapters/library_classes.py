"""Whether an object still does what its library's class does."""

from functools import cached_property

from ..data.arrays import ModelLike

_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "expwidgets")
_ANSWERS = ("predict", "predict_proba", "decision_function", "transform")
# These play no part in what a fitted object computes.
_HARMLESS = ("__", "set_", "get_", "fit", "partial_fit", "score", "_repr", "_more_tags")


def library_of(thing: object) -> str:
    """The top package that defines a class or a function."""
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def class_name(model: ModelLike, module: str = "sklearn") -> str:
    """The name of the object's nearest class in this module, or "" if it has none."""
    nearest = next((c for c in type(model).__mro__ if library_of(c) in _LIBRARIES), object)
    return nearest.__name__ if nearest.__module__.startswith(module) else ""


def require_unchanged(model: ModelLike) -> None:
    """Refuse an object whose class, or which itself, replaces a method of its library."""
    classes = type(model).__mro__
    inherited = [vars(c) for c in classes if library_of(c) in _LIBRARIES]
    if not inherited:
        return
    added = [vars(c) for c in classes if library_of(c) not in (*_LIBRARIES, "builtins")]
    methods = {name for names in inherited for name, value in names.items() if _is_method(value)}
    replaced = {name for names in [*added, vars(model)] for name in names} & methods
    for name in _ANSWERS:
        if hasattr(model, name) and library_of(getattr(model, name)) not in _LIBRARIES:
            replaced.add(name)
    replaced = {name for name in replaced if not name.startswith(_HARMLESS)}
    if replaced:
        raise TypeError(
            f"{type(model).__name__} has its own {min(replaced)}, so a proof about its fitted "
            "numbers would not be about what it predicts. Pass the library's own class. To move a "
            "threshold, use ew.wrap(model, X, cutoff=)."
        )


def _is_method(value: object) -> bool:
    return hasattr(value, "__get__") and not isinstance(value, property | cached_property)
