"""Tables, features, domains and conditions, and the bundled datasets."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["datasets"])
