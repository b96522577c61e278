"""A stand-in for the browser, which knows a dashboard only by its messages."""

import json

from ipywidgets.widgets.widget import _put_buffers


class Page:
    def __init__(self, dashboard):
        self.dashboard = dashboard
        self.state = dashboard.get_state()
        dashboard.comm.send = self._receive

    def _receive(self, data, buffers):
        if data["method"] == "update":
            json.dumps(data, allow_nan=False)
            _put_buffers(data["state"], data["buffer_paths"], buffers)
            self.state.update(data["state"])

    def _send(self, data):
        self.dashboard._handle_msg({"content": {"data": data}, "buffers": []})

    def act(self, part, *actions):
        """Send a request, and return its error. A request with no reply would lock the view."""
        key = f"{part}:_reply" if part else "_reply"
        revision = self.state[key]["revision"] + 1
        message = {"revision": revision, "actions": list(actions)}
        if part:
            message["part"] = part
        self._send({"method": "custom", "content": message})
        assert self.state[key]["revision"] == revision
        return self.state[key]["error"]

    def set(self, key, value):
        self.state[key] = value
        self._send({"method": "update", "state": {key: value}})
