"""Saving a model to a JSON file, and loading it."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..files import FilePath, write_whole
from ..progress import working
from . import version_1
from .records import VERSION, kind_name, kind_named, read_record, refuse_newer, write_record
from .values import Entry, Record, json_form

# What reading raises where a record lacks a part, or has one of the wrong type or size.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def _canonical(record: Entry) -> bytes:
    """The record as RFC 8785 writes it.

    A record has ASCII keys, and no JSON numbers but small whole ones. So the RFC's rules for
    printing floats and for sorting other keys never apply.
    """
    text = json.dumps(
        record,
        check_circular=False,
        sort_keys=True,
        separators=(",", ":"),
        ensure_ascii=False,
        default=json_form,
    )
    # Python's text can hold half of a surrogate pair, which then stays a JSON escape.
    return text.encode(errors="backslashreplace")


def _record_to_save(model: object) -> Record:
    name = kind_name(model)
    if name is None:
        raise TypeError(
            f"cannot save a {type(model).__name__}. ew.save takes this package's fitted "
            "estimators, a Neuron, a Circuit or a Domain. For another library's model, or one "
            "from ew.wrap, save the original with that library and wrap it again after "
            "loading, or pickle it."
        )
    model_class = kind_named(name).model_class
    if type(model) is not model_class:
        raise TypeError(
            f"cannot save a {type(model).__name__}: it would load as a {model_class.__name__}, "
            "without the subclass's code. Pickle it instead."
        )
    if hasattr(model, "_require_fit"):
        model._require_fit()
    return write_record(model, name)


def checksum_of(model: object) -> str:
    """The checksum that `save` writes into this model's file."""
    return _checksum(_record_to_save(model), VERSION)


@working("Saving")
def save(model: object, path: FilePath) -> None:
    """Write a model as JSON. If that fails, an earlier file stays whole.

    Parameters
    ----------
    model : fitted estimator, Neuron, Circuit or Domain
        Not a model from `wrap`: save the original with the library that made it.
    path : str or path

    Examples
    --------
    >>> import json, pathlib, tempfile
    >>> import expwidgets as ew
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "neuron.json")
    ...     ew.save(ew.Neuron([2, 1], 2), path)
    ...     json.loads(path.read_text())["model"]["weights"]
    [[2, 1]]
    """
    record = _canonical(_record_to_save(model))
    checksum = hashlib.sha256(record).hexdigest()
    header = f'{{"format":"expwidgets","version":{VERSION},"sha256":"{checksum}","model":'
    write_whole({path: header.encode() + record + b"}\n"})


@working("Loading")
def load(path: FilePath) -> Any:
    """Read a file that `save` wrote, in this release or an earlier one. No stored code is run.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    model
        Of the class that was saved.

    Raises
    ------
    ValueError
        If the file is damaged, or comes from a newer release.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import expwidgets as ew
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "neuron.json")
    ...     ew.save(ew.Neuron([2, 1], 2), path)
    ...     ew.load(path)
    Neuron(1 if +2 [x0] +1 [x1] >= 2, else 0)
    """
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged, or is no saved model: it is not JSON.") from error
    version = _version_of(document, path)
    record = document.get("model")
    if document.get("sha256") != _checksum(record, version):
        raise ValueError(f"{path} is damaged: it has changed since it was saved.")
    try:
        return read_record(version_1.migrate(record) if version == 1 else record)
    except _MALFORMED as error:
        raise ValueError(f"{path} is damaged: {error!r}.") from error


def _version_of(document: Entry, path: FilePath) -> int:
    match document:
        case {"format": "expwidgets", "version": int(version)} if version >= 1:
            refuse_newer(version, path)
            return version
    raise ValueError(f"{path} is damaged, or was not written by ew.save.")


def _checksum(record: Entry, version: int) -> str:
    if version == 1:
        return version_1.checksum(record)
    return hashlib.sha256(_canonical(record)).hexdigest()
