"""Spreads batches of seed sets over a Dask cluster. Scheduling and retries are Dask's."""

from __future__ import annotations

import pickle
import threading
import uuid
import warnings
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from dwalks.errors import InputError
from dwalks.extras import require
from dwalks.graph.graph import Graph
from dwalks.graph.ids import ids_from
from dwalks.inputs.sets import SeedSets
from dwalks.options import Options
from dwalks.results.ranking import Lists

if TYPE_CHECKING:
    from dwalks.compute.rank import Request

_TASKS_PER_THREAD = 4
_TASK_WORK = 1 << 29
"""Sets times arcs: about a second, against which Dask's cost for a task is small."""


class _Parcel:
    """The graph as it travels. A task unpacks it, since Dask hangs if unpickling its data fails."""

    def __init__(self, pickled: bytes) -> None:
        self._content: bytes | Graph = pickled
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        content = self._content
        return _Parcel, (content if isinstance(content, bytes) else pickle.dumps(content),)

    def unpack(self) -> Graph:
        with self._lock:
            graph = self._content
            self._content = pickle.loads(graph) if isinstance(graph, bytes) else graph
            return cast(Graph, self._content)


def batch_size(client: Any, graph: Graph, set_count: int, tile: int) -> int:
    """Whole tiles, few enough that every thread gets several batches and a lost one is cheap."""
    if not isinstance(client, require("distributed", extra="dask").Client):
        raise InputError(f"client must be a distributed.Client, not {client!r:.60}")
    fair = set_count // (_TASKS_PER_THREAD * _thread_count(client))
    return max(min(fair, _TASK_WORK // max(graph._core.arc_count, 1)) // tile, 1) * tile


def run(
    client: Any, graph: Graph, batches: Iterator[SeedSets], request: Request, options: Options
) -> Generator[Lists]:
    """Each batch's lists, in order. Only a window of batches is in flight, so memory stays flat."""
    run_id = uuid.uuid4().hex
    nameless = Graph._from_core(graph._core, ids_from(range(graph.node_count)), graph.directed)
    with warnings.catch_warnings():
        # Dask advises `scatter`, but scattered data dies with its worker. A task can be redone.
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(_Parcel, pickle.dumps(nameless), key=f"dwalks_graph-{run_id}")
    remote = replace(options, threads=options.threads or 1, progress=False)
    window = _TASKS_PER_THREAD * _thread_count(client)
    pending: deque[Any] = deque()
    try:
        for index, batch in enumerate(batches):
            key = (f"dwalks_rank-{run_id}", index)
            pending.append(
                client.submit(_on_worker, request, shared, batch, remote, key=key, priority=-index)
            )
            if len(pending) > window:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        client.cancel([shared, *pending])


def _thread_count(client: Any) -> int:
    return max(sum(map(int, client.nthreads().values())), 1)


def _on_worker(request: Request, parcel: _Parcel, sets: SeedSets, options: Options) -> Lists:
    graph = parcel.unpack()
    worker = require("distributed", extra="dask").get_worker()
    limit = worker.memory_manager.memory_limit
    if options.max_memory is None and limit:
        # Dask pauses a worker at 80% of its limit, and the graph takes its share first.
        spare = max(0.8 * limit - graph._core.nbytes, 0) * 0.75
        options = replace(options, max_memory=int(spare / worker.state.nthreads))
    # Arrays that Dask delivers may be misaligned, and copies are not.
    return request.run(graph, SeedSets(sets.offsets.copy(), sets.members.copy()), options)
