"""Ctrl-C, progress, forks and threads."""

import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from strategies import hubby_graph, random_sets

import dwalks

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")
SETS = random_sets(20_000, 9, 50)
HOURS_OF_WORK = {"seed_sets": SETS * 100, "length": 4000, "max_memory": "300MB"}


@pytest.fixture(scope="module")
def graph():
    return dwalks.Graph(hubby_graph(20_000))


@posix_only
def test_ctrl_c_stops_a_run_and_leaves_the_graph_usable(graph):
    before = dwalks.betweenness(graph, SETS, 5)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        dwalks.betweenness(graph, **HOURS_OF_WORK)
    np.testing.assert_array_equal(dwalks.betweenness(graph, SETS, 5), before)


def test_progress_rises_and_its_exception_stops_the_run(graph):
    seen = []

    def watch(done, expected):
        seen.append((done, expected))
        if done > seen[0][0]:
            raise LookupError

    with pytest.raises(LookupError):
        dwalks.betweenness(graph, **HOURS_OF_WORK, progress=watch)
    assert 0 < seen[-1][0] < seen[-1][1]


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_works_in_a_forked_child(graph):
    expected = dwalks.betweenness(graph, SETS, 8)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        answer = pool.apply_async(dwalks.betweenness, (graph, SETS, 8)).get(timeout=120)
    np.testing.assert_array_equal(answer, expected)


@pytest.mark.parametrize("ids", [[5, 90, 700], ["a", "b", "c"]])
def test_a_pickle_with_misaligned_buffers(ids):
    graph = dwalks.Graph.from_edges(ids[:2], ids[1:], [1.0, 3.0])
    buffers = []
    pickled = pickle.dumps(graph, protocol=5, buffer_callback=buffers.append)
    shifted = [memoryview(b"x" + bytes(buffer))[1:] for buffer in buffers]
    scores = dwalks.betweenness(pickle.loads(pickled, buffers=shifted), [[ids[1]]], 2)
    assert scores.ravel().tolist() == [0.25, 0, 0.75]


def test_python_threads_share_a_graph(graph):
    lengths = list(range(2, 10)) * 2
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda length: dwalks.betweenness(graph, SETS, length), lengths))
    for length, answer in zip(lengths, answers, strict=True):
        np.testing.assert_array_equal(answer, dwalks.betweenness(graph, SETS, length))
