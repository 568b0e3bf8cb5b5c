"""The regression gate: two results folders compared, and a fixed set of trainings to compare."""
