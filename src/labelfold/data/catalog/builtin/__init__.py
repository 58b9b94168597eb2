"""Datasets that are generated on the spot, with no download."""
