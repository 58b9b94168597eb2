"""From tables and texts to numbers: terms, phrases and sentence embeddings."""

import lazy_loader

# The exports are listed in __init__.pyi and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
