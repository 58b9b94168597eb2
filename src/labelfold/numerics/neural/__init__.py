"""The networks of CLIF and DELA. Only this package imports torch."""
