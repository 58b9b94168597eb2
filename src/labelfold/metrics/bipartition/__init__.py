"""Measures of predicted label sets."""
