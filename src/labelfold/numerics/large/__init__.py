"""Products and solvers for large matrices, above all sparse ones."""
