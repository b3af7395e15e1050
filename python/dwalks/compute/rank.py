"""The best candidates for each of many seed sets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from numpy.typing import DTypeLike

from dwalks._core.rank import top_nodes
from dwalks.compute import cluster
from dwalks.errors import InputError
from dwalks.graph.graph import Graph, as_graph
from dwalks.inputs.named_sets import resolve_named_sets
from dwalks.inputs.sets import SeedSets
from dwalks.options import Options, Progress, whole_number
from dwalks.results.ranking import Lists, Ranking, RankingBatches

Score: TypeAlias = Literal["per_degree", "betweenness"]

DEFAULT_LENGTH = 8
"""Mean average precision is level from 6 to 12 steps; see docs/ranking.md."""

_BATCH_ENTRIES = 1 << 20
_BATCH_SETS = 1 << 11
_WIDEST_TILE = 16


@dataclass(frozen=True)
class Request:
    length: int
    top: int
    per_degree: bool

    def run(self, graph: Graph, sets: SeedSets, options: Options) -> Lists:
        return Lists(*top_nodes(graph._core, sets, self.length, self.top, self.per_degree, options))


def rank(
    graph: Any,
    sets: Any,
    top: int | None = 100,
    length: int = DEFAULT_LENGTH,
    *,
    score: Score = "per_degree",
    client: Any = None,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Ranking:
    """For each set, the `top` nodes outside it that its D-walks visit most, for their degree.

    `sets` is a mapping of names to collections of ids, a list of such collections, or a table with
    the columns "node" and "set". `top=None` lists every node that scores above 0. With a Dask
    `client`, the work runs on its cluster, and `threads` and `max_memory` hold for each task.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"])
    >>> dwalks.rank(path, {"left": ["a"], "right": ["d"]}, top=2).to_pandas()["node"].tolist()
    ['b', 'c', 'c', 'b']
    """
    options = Options.parse(dtype, threads, max_memory, progress)
    return Ranking.join(list(_start(graph, sets, top, length, score, client, options)))


def rank_batches(
    graph: Any,
    sets: Any,
    top: int | None = 100,
    length: int = DEFAULT_LENGTH,
    *,
    score: Score = "per_degree",
    client: Any = None,
    **options: Any,
) -> RankingBatches:
    """As `rank`, but a batch of sets at a time, so that the rows need not fit in memory.

    >>> import dwalks
    >>> dwalks.rank_batches([[0, 1], [1, 0]], [[0], [1]]).write(None)
    set,rank,node,score
    0,1,1,1.0
    1,1,0,1.0
    """
    return _start(graph, sets, top, length, score, client, Options.parse(**options))


def _start(
    graph: Any, sets: Any, top: int | None, length: int, score: Score, client: Any, options: Options
) -> RankingBatches:
    if score not in ("per_degree", "betweenness"):
        raise InputError(f'score must be "per_degree" or "betweenness", not {score!r}')
    length = whole_number("length", length, least=2)
    graph = as_graph(graph)
    most = max(graph.node_count, 1)
    top = most if top is None else min(whole_number("top", top, least=1), most)
    request = Request(length, top, score == "per_degree")
    names, seed_sets = resolve_named_sets(graph, sets)

    # A batch's lists take 32 bytes an entry while they are made, and may have an eighth of memory.
    entries = min(
        _BATCH_ENTRIES, options.max_memory // 256 if options.max_memory else _BATCH_ENTRIES
    )
    size = max(min(entries // top, _BATCH_SETS) // _WIDEST_TILE, 1) * _WIDEST_TILE
    if client is not None:
        size = min(size, cluster.batch_size(client, graph, len(names), _WIDEST_TILE))
    return RankingBatches(_batches(graph, names, seed_sets, size, request, client, options), length)


def _batches(
    graph: Graph,
    names: Sequence[Any],
    sets: SeedSets,
    size: int,
    request: Request,
    client: Any,
    options: Options,
) -> Iterator[Ranking]:
    starts = range(0, len(names), size)
    with options.showing("Ranking") as options:
        report = options.on_progress or (lambda done, expected: None)
        finished = 0

        def within_batch(done: int, expected: int) -> None:
            report(
                finished + min(size, len(names) - finished) * done // max(expected, 1), len(names)
            )

        batches = (sets.slice(start, start + size) for start in starts)
        if client is None:
            watched = replace(options, progress=within_batch)
            answers = (request.run(graph, batch, watched) for batch in batches)
        else:
            answers = cluster.run(client, graph, batches, request, options)
        for start, lists in zip(starts, answers, strict=True):
            finished = min(start + size, len(names))
            report(finished, len(names))
            yield Ranking(graph._ids, names[start:finished], request.length, lists)
