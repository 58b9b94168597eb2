"""The datasets that are known by name: what they are, and how to fetch and read them."""

import lazy_loader

# The exports are listed in __init__.pyi and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
