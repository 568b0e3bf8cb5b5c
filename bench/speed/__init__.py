"""The engine timed beside the same models in PyG."""
