"""Search spaces: decisions become a description, and a description becomes a network."""
