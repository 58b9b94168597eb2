"""The calibration of Calibrated."""
