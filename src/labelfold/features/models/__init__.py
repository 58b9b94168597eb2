"""Pretrained sentence models: their files, their settings, and running them."""
