"""Multi-label learning and label discovery.

The public interface is ``labelfold.data``, ``labelfold.methods`` and ``labelfold.metrics``.
"""

__version__ = "0.1.0"
