"""Finding new labels, and keeping their identity from one fit to the next."""
