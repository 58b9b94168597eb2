"""Measures of discovered labels against hidden ones."""
