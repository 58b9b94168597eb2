"""The solver of LLSF."""
