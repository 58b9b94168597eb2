"""The solver of LSML."""
