"""The solver of DLCL."""
