"""Measures of how labels are ranked."""
