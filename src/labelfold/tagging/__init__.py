"""Put the library to work on a user's tagged rows: discover, review, apply and export."""

import lazy_loader

# The exports are listed in __init__.pyi and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
