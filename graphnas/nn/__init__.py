"""Layers and networks, each written once on `graphnas.ops`."""
