"""The solver of RML."""
