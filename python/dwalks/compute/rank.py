"""The best candidates for each of many seed sets."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from numpy.typing import DTypeLike

from dwalks._core.primitives import require_memory
from dwalks.compute import cluster
from dwalks.errors import InputError
from dwalks.graph.graph import as_graph
from dwalks.inputs.sets import SeedSets, resolve_named_sets, warn_of_unused_weights
from dwalks.model.ranking_scores import Score, Scorer
from dwalks.options import Options, Progress, whole_number
from dwalks.results.ranking import Origin, Ranking, RankingBatches

DEFAULT_LENGTH = 8

_BATCH_ENTRIES = 1 << 20
_BATCH_SETS = 1 << 11
_WIDEST_TILE = 16
_ROW_BYTES = 12
_WRITING_BYTES = 160
"""For each row of the batch before: its table, and that as text or as Arrow columns."""


def rank(
    graph: Any,
    sets: Any,
    top: int | None = 100,
    length: int = DEFAULT_LENGTH,
    *,
    score: Score = "auto",
    client: Any = None,
    dtype: DTypeLike = "float32",
    threads: int | None = None,
    max_memory: int | str | None = None,
    progress: Progress = False,
) -> Ranking:
    """For each set, the `top` nodes outside it that are likeliest to belong to it.

    `sets` is a mapping of names to sets, a list of sets, or a table with the columns "node", "set"
    and perhaps "weight". A set is a collection of ids, or a mapping of ids to weights. The default
    score is the chance that a node is the set's next member, times the set's cohesion; it is fitted
    on members that the sets hide from themselves. "betweenness" and "per_degree" fit nothing.

    `top=None` lists every node that a walk reaches. With a Dask `client`, the work runs on its
    cluster, and `threads` and `max_memory` hold for each task.

    >>> import dwalks
    >>> path = dwalks.Graph.from_edges(["a", "b", "c", "d"], ["b", "c", "d", "e"])
    >>> dwalks.rank(path, {"left": ["a"], "right": ["e"]}, top=2).to_pandas()["node"].tolist()
    ['b', 'c', 'd', 'c']
    """
    options = Options.parse(dtype, threads, max_memory, progress)
    batches = list(_rankings(graph, sets, top, length, score, client, options, keeps_rows=True))
    return Ranking.join(batches)


def rank_batches(
    graph: Any,
    sets: Any,
    top: int | None = 100,
    length: int = DEFAULT_LENGTH,
    *,
    score: Score = "auto",
    client: Any = None,
    **options: Any,
) -> RankingBatches:
    """As `rank`, but a batch of sets at a time, so that the rows need not fit in memory.

    >>> import dwalks
    >>> dwalks.rank_batches([[0, 1], [1, 0]], [[0], [1]], score="betweenness").write(None)
    set,rank,node,score
    0,1,1,1.0
    1,1,0,1.0
    """
    batches = _rankings(graph, sets, top, length, score, client, Options.parse(**options))
    return RankingBatches(batches, length)


def _rankings(
    graph: Any,
    sets: Any,
    top: int | None,
    length: int,
    score: Score,
    client: Any,
    options: Options,
    keeps_rows: bool = False,
) -> Iterator[Ranking]:
    """Checks the arguments at once, and computes each batch when it is asked for."""
    length = whole_number("length", length, least=2)
    graph = as_graph(graph)
    most = max(graph.node_count, 1)
    top = most if top is None else min(whole_number("top", top, least=1), most)
    names, seed_sets, _ = resolve_named_sets(graph, sets)
    check_score(score, seed_sets)
    if score == "auto":
        seed_sets = seed_sets.distinct()
    size = batch_size(top, options.max_memory)
    if client is not None:
        size = min(size, cluster.batch_size(client, graph, len(names), _WIDEST_TILE))
        size = min(size, batch_size(top, options.max_memory or cluster.task_memory(client)))
    starts = range(0, len(names), size)

    def compute(options: Options) -> Iterator[Ranking]:
        held, quiet = 0, replace(options, progress=False)
        with options.showing("Ranking") as options:
            scorer = Scorer.fit(graph, seed_sets, score, length, quiet)
            parts = (seed_sets.slice(start, start + size) for start in starts)
            remote = None if client is None else cluster.run(client, scorer, parts, top, quiet)
            sizes = [min(size, len(names) - start) for start in starts]
            for start, own in zip(starts, options.stages(sizes), strict=True):
                part = seed_sets.slice(start, start + size)
                lists = next(remote) if remote else scorer.top(part, top, held, own)
                if keeps_rows:
                    held += len(lists.scores) * _ROW_BYTES
                    # Joining the batches copies them.
                    require_memory(2 * held + scorer.nbytes, None if remote else options.max_memory)
                else:
                    held = len(lists.scores) * _WRITING_BYTES
                own_names = names[start : start + size]
                yield Ranking(graph._ids, own_names, length, lists, Origin(scorer, part))

    return compute(options)


def check_score(score: Score, sets: SeedSets) -> None:
    if score not in get_args(Score):
        raise InputError(f'score must be "auto", "per_degree" or "betweenness", not {score!r}')
    if score != "auto":
        warn_of_unused_weights(sets, f'score="{score}"')


def batch_size(top: int, max_memory: int | None) -> int:
    """The sets in a batch: whole tiles, if their rows take no more than a quarter of the memory."""
    entries = min(_BATCH_ENTRIES, max_memory // 768) if max_memory else _BATCH_ENTRIES
    size = max(min(entries // top, _BATCH_SETS), 1 if max_memory else _WIDEST_TILE)
    return size // _WIDEST_TILE * _WIDEST_TILE or size
