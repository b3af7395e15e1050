"""D-walks one at a time: a route to the answer that shares nothing with the recurrences."""

import numpy as np


def d_walks(adjacency, seeds, length):
    """Each D-walk of at most `length` steps as a tuple of nodes, with its probability."""
    seeds = set(seeds)
    unfinished = [((seed,), 1 / len(seeds)) for seed in seeds]
    while unfinished:
        walk, probability = unfinished.pop()
        weights = adjacency[walk[-1]]
        for node in np.flatnonzero(weights).tolist():
            longer = (*walk, node), probability * weights[node] / weights.sum()
            if node in seeds:
                yield longer
            elif len(walk) < length:
                unfinished.append(longer)


def betweenness_by_enumeration(adjacency, seeds, length):
    visits, returned = np.zeros(len(adjacency)), 0.0
    for walk, probability in d_walks(adjacency, seeds, length):
        returned += probability
        np.add.at(visits, list(walk[1:-1]), probability)
    return visits / returned if returned else visits
