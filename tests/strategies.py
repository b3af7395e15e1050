"""Graphs for the tests."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse


@st.composite
def adjacencies(draw, max_nodes=24):
    """Directed or not, weighted or not; the sparse ones have dead ends and isolated nodes."""
    nodes = draw(st.integers(1, max_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    density = draw(st.sampled_from([1 / nodes, 2 / nodes, 0.3, 0.7]))
    matrix = (rng.random((nodes, nodes)) < density).astype(float)
    if draw(st.booleans()):
        matrix *= 10 ** rng.uniform(-1, 1, matrix.shape)
    return matrix if draw(st.booleans()) else np.maximum(matrix, matrix.T)


@st.composite
def problems(draw, max_nodes=24, max_sets=5, set_count=None):
    """A matrix and seed sets, which may overlap, repeat a node, and but for one be empty."""
    matrix = draw(adjacencies(max_nodes))
    count = set_count or draw(st.integers(1, max_sets))
    node = st.integers(0, len(matrix) - 1)
    sets = draw(st.lists(st.lists(node, max_size=4), min_size=count, max_size=count))
    sets[draw(st.integers(0, count - 1))].append(draw(node))
    return matrix, sets


def hubby_graph(nodes=6000, degree=8, *, directed=False, weighted=False, seed=0):
    """Large enough for threads and sparse steps, and with hubs of over a thousand arcs."""
    rng = np.random.default_rng(seed)
    ends = (rng.random((2, nodes * degree)) ** 4 * nodes).astype(int)
    weights = rng.uniform(0.5, 2, ends.shape[1])
    matrix = sparse.csr_array((weights, tuple(rng.permutation(nodes)[ends])), shape=(nodes, nodes))
    matrix = matrix if directed else matrix + matrix.T
    return matrix if weighted else matrix.sign()


def random_sets(nodes, count, size, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.choice(nodes, rng.integers(1, size + 1), replace=False) for _ in range(count)]


def path_graph(nodes):
    return sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(nodes, nodes)).tocsr()


def leaky_cycle(nodes):
    """A directed cycle, from each node of which nine walks in ten are lost to a dead end."""
    ring = np.arange(nodes)
    arcs = np.r_[ring, ring], np.r_[(ring + 1) % nodes, np.full(nodes, nodes)]
    return sparse.csr_array((np.repeat([1, 9], nodes), arcs), shape=(nodes + 1, nodes + 1))


def planted(nodes=4000, shares=(1, 1, 1, 1), inside=0.5, *, shift=0, seed_share=0.1):
    """A matrix, each node's class, and labels with -1 for all but the seeds.

    A share `inside` of the edges goes to the class `shift` further on, and the rest anywhere.
    """
    rng = np.random.default_rng(0)
    truth = rng.choice(len(shares), nodes, p=np.divide(shares, sum(shares)))
    sources, targets = np.arange(5 * nodes) % nodes, rng.integers(nodes, size=5 * nodes)
    aimed = rng.random(len(sources)) < inside
    for label in range(len(shares)):
        chosen = aimed & (truth[sources] == label)
        members = np.flatnonzero(truth == (label + shift) % len(shares))
        targets[chosen] = rng.choice(members, chosen.sum())
    matrix = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(nodes, nodes))
    return (matrix + matrix.T).sign(), truth, np.where(rng.random(nodes) < seed_share, truth, -1)
