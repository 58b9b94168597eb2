"""labelfold against its baselines, and at scale. Run ``python -m benchmarks --help``."""
