"""The solver of CompiledLogistic."""
