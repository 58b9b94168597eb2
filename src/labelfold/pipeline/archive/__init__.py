"""A finished study as one file, from which a colleague can redraw its tables or run it again."""
