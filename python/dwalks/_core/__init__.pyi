from dwalks._core import archive, blend, columns, explain, graph, ids, rank, read, walks, write

__all__ = [
    "VERSION",
    "archive",
    "blend",
    "columns",
    "explain",
    "graph",
    "ids",
    "rank",
    "read",
    "walks",
    "write",
]

VERSION: str
