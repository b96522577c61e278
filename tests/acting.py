"""What a browser would send to a view."""


def act(view, **action):
    """Send one action. Returns the view's frame, with the reply's error."""
    view._receive(view, {"revision": 0, "actions": [action]}, [])
    return {**getattr(view, "_frame", {}), "error": view._reply["error"]}
