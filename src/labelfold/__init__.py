"""Multi-label learning and label discovery.

The public interface is what the packages ``data``, ``features``, ``methods``, ``metrics``,
``preprocessing`` and ``tagging`` export.
"""

import sys

from labelfold.moved import MovedModules

__version__ = "0.3.0"

sys.meta_path.append(MovedModules())
