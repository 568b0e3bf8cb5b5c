"""Blocks and receptive fields, exact and sampled."""
