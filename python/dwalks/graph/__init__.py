"""The graph, and the ids of its nodes."""
