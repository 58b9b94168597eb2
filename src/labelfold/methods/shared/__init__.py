"""The base classes, and the parts that several methods share."""
