"""Graph neural architecture search."""
