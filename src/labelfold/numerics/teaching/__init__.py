"""Improve a tag's scores from a few answers of yes or no, and choose the next row to ask about."""
