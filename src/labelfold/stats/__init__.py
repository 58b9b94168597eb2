"""Significance tests for comparing methods."""
