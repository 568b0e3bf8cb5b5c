"""The graph, named data sets, users' files and splits."""
