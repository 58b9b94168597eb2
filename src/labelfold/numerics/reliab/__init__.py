"""The two stages of RELIAB."""
