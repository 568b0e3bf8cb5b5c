"""Each experiment turns its table of a profile into cases."""
