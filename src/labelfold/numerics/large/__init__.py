"""Products and solvers for matrices that are too large for the processor's cache."""
