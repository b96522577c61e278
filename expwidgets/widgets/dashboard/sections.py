"""The titles of a dashboard's sections, and which of them start unfolded."""

from ..export import State
from .model_summary import ModelSummary


def section_of(name: str, summary: ModelSummary | None) -> State:
    """`summary` is None where the model gives weights alone."""
    if summary is None:
        return {"name": name, "title": "Weights", "open": True}
    has_room = not summary.fills_the_screen
    match name:
        case "reasons":
            return {"name": name, "title": "Reason", "open": True}
        case "bars":
            title = "Weights" if summary.has_weights else "Features in reasons"
            return {"name": name, "title": title, "open": has_room}
        case "table" if summary.model.is_refined_:
            title = "Budget table, from which the search started"
            return {"name": name, "title": title, "open": False}
        case "table":
            return {"name": name, "title": "Budget table", "open": has_room}
    return {"name": name, "title": "Circuit", "open": False}
