"""Pickles, which hold a model's record and so do not depend on where its class lives."""

import copyreg
from functools import cached_property
from typing import Any

from .records import VERSION, kind_name, kind_named, read_record, refuse_newer, write_record
from .values import Record


def unpickle(version: int, record: Record, subclass: type | None = None) -> Any:
    """Build a model from the record in its pickle. `pickle` calls this; programs need not.

    Parameters
    ----------
    version : int
        The version of the file format.
    record : dict
        The model, as the file format describes it.
    subclass : type, optional
        The user's subclass, if the model was of one. Its constructor is not called.

    Returns
    -------
    model

    Examples
    --------
    >>> import pickle
    >>> import expwidgets as ew
    >>> pickle.loads(pickle.dumps(ew.Neuron([2, 1], 2)))
    Neuron(1 if +2 [x0] +1 [x1] >= 2, else 0)
    """
    refuse_newer(version, "the pickle")
    model = read_record(record)
    if subclass is None:
        return model
    instance: object = object.__new__(subclass)
    vars(instance).update(vars(model))
    return instance


# Pickles name it `expwidgets.unpickle`, which stays the same if this module moves.
unpickle.__module__ = "expwidgets"


def reduce_model(model: object) -> tuple[Any, ...]:
    """What `__reduce__` returns: the record, and the attributes that others set on the model."""
    state: Any = model.__getstate__()
    name = kind_name(model)
    if name is None:
        return copyreg.__newobj__, (type(model),), state  # type: ignore[attr-defined]
    kind = kind_named(name)
    others = {
        attribute: value
        for attribute, value in state.items()
        if attribute not in kind.attributes and not _is_cache(kind.model_class, attribute)
    }
    subclass = None if type(model) is kind.model_class else type(model)
    return unpickle, (VERSION, write_record(model, name), subclass), others


def _is_cache(model_class: type, attribute: str) -> bool:
    return isinstance(getattr(model_class, attribute, None), cached_property)
