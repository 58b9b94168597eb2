"""Measures of the k labels that each row ranks highest."""
