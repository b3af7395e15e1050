"""What walks from the seeds say, and what neighbours then tell each other.

D-walks must come back to a seed, so they are sharp near the seeds. Free walks (the diffusion) see
further, and cannot get lost in another class's territory. Both are linear in the seeds, so a
region that leans slightly one way passes on only that lean. A vote sharpens it first, which lets
a community agree on a class from few seeds.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dwalks.model.network import Table
from dwalks.model.problem import Runs, Walks
from dwalks.model.readouts import SMOOTHING
from dwalks.model.short_rows import by_column, outer
from dwalks.model.signals import Recipe, Signal, gather

MOMENTUM = 0.5
# Before a vote, log evidence is scaled to this standard deviation over the classes.
_SHARPNESS = 1.75
# A smaller deviation is magnified no further, so that rounding cannot become an opinion.
_LEAST_DEVIATION = 0.05


def walks_and_votes(runs: Runs) -> Iterator[Signal]:
    """The signals support, walks, first_vote, later_vote, last_vote, vote_in and vote_out."""
    network, shares, watched = runs.network, runs.problem.shares, runs.watched
    walks = runs.walked.pop() if runs.walked else walk(runs)
    yield Signal("support", walks.support, Recipe("support"))
    yield Signal("walks", walks.proba, Recipe("walks"))
    ballots, vote = _first_vote(runs, walks)
    del walks
    yield Signal("first_vote", vote, Recipe(ballots))
    for rounds_left in reversed(range(runs.problem.effort.votes - 1)):
        # A class that holds more of the graph than its share is discounted, but only by half,
        # since the shares may be wrong.
        scales = np.sqrt(shares / np.maximum(_shares(runs.volumes(ballots)), 1e-9))
        del ballots
        ballots = _sharpen(runs, vote, scales)
        if rounds_left or watched is None:
            del vote
            vote = network.propagate(ballots)
        else:
            # From here on, only the watched rows and their neighbours are read.
            is_near = np.zeros(len(network), bool)
            is_near[watched] = is_near[network.neighbours(watched)[1]] = True
            near = np.flatnonzero(is_near)
            runs.put(vote := runs.zeros(), near, network.means(ballots, near))
    yield (later_vote := Signal("later_vote", vote, Recipe(ballots)))
    yield gather("last_vote", network, later_vote, at=watched)
    for side, arcs in runs.problem.sides():
        yield gather(f"vote_{side}", arcs, ballots, side, at=watched)


def seed_neighbours(runs: Runs) -> Iterator[Signal]:
    """The share of a node's neighbours that are seeds of each class. It presumes no likeness."""
    labels = runs.at_seeds(runs.labels)
    yield gather("seeds", runs.network, labels, at=runs.watched)
    for side, arcs in runs.problem.sides():
        yield gather(f"seeds_{side}", arcs, labels, side, at=runs.watched)


def walk(runs: Runs) -> Walks:
    problem, network, shares = runs.problem, runs.network, runs.problem.shares
    members = [np.flatnonzero(problem.codes == code) for code in range(len(shares))]
    sets = [problem.seeds[own[visible[own]]] for visible in runs.visible.T for own in members]
    visits = network.visits(sets, problem.effort.length).reshape(runs.shape)
    # Each kind of walk is scaled so that every class has half the graph's volume.
    half = problem.volume / 2
    factors = (half / np.maximum(runs.volumes(visits), 1e-20)).astype(network.dtype)
    table, support = _diffuse(runs, half), np.empty((*runs.shape[:2], 1), network.dtype)

    def compare(rows: slice) -> None:
        block = table[rows]
        # Momentum can overshoot.
        np.maximum(block, 0, out=block)
        block += by_column(np.multiply, visits[rows], factors)
        totals = (block.reshape(-1, len(shares)) @ shares).reshape(len(block), -1, 1)
        support[rows] = totals
        block *= outer(1 / np.maximum(totals, 1e-30), shares)

    runs.each_block(compare)
    network.extend(table)
    return Walks(table, support)


def _diffuse(runs: Runs, volume: float) -> Table:
    """Free walks, released from the seeds at every step, with this volume for each class."""
    network, seeds = runs.network, runs.problem.seeds
    # Momentum takes back part of what has yet to leave the seeds. The rest is their first step,
    # which costs only their own arcs.
    staying, mass = [1.0, 1.0], [0.0, 1.0]
    for _ in range(runs.problem.effort.diffusion_steps):
        staying.append(1 - MOMENTUM * staying[-2])
        mass.append(mass[-1] + MOMENTUM * (mass[-1] - mass[-2]) + 1)
    inverses = network.inverse_degrees.take(seeds)[:, None]
    linked = np.sign(inverses).T @ runs.labels.reshape(len(seeds), -1)
    starts = outer(inverses, volume / (mass[-1] - 1) / linked[0].clip(1)).reshape(runs.labels.shape)
    starts *= runs.labels
    leaving = [(1 + MOMENTUM) * share for share in reversed(staying[:-2])]
    table = network.propagate(runs.around_seeds(starts), leaving, MOMENTUM)
    runs.put(table, seeds, table.take(seeds, axis=0) + staying[-2] * starts)
    return table


def _first_vote(runs: Runs, walks: Walks) -> tuple[Table, Table]:
    """The ballots and their means. Another run's need only the seeds that it did not see."""
    if not walks.first_vote:
        ballots = _sharpen(runs, walks.proba, np.ones(runs.shape[1:]))
        walks.first_vote = ballots, runs.network.propagate(ballots)
        return walks.first_vote
    (ballots, vote), seeds = walks.first_vote, runs.problem.seeds
    changes = runs.labels - ballots.take(seeds, axis=0)
    unseen = np.flatnonzero(np.einsum("src,src->s", changes, changes))
    ballots[seeds[unseen]] = runs.labels[unseen]
    return ballots, runs.network.add_means(vote, seeds[unseen], changes[unseen])


def _sharpen(runs: Runs, proba: Table, scales: Table) -> Table:
    """Each row's ballot: its probabilities, made as decided as those of a typical clear case."""
    shares = runs.problem.shares
    # With the classes first, NumPy's loops run along the sample.
    sample = proba.take(runs.problem.sample, axis=0).T.copy()
    sample *= scales.T[:, :, None]
    sample /= np.maximum(sample.sum(axis=0), 1e-30) * shares[:, None, None]
    variances = np.log(sample + SMOOTHING).var(axis=0)
    deviations = np.sqrt(variances.sum(axis=1, keepdims=True) / max(sample.shape[2], 1))
    powers = _SHARPNESS / np.maximum(deviations, _LEAST_DEVIATION)
    offsets = (1 - powers) * np.log(shares)
    ballots = runs.network.sharpen(proba, scales, SMOOTHING * shares, powers, offsets)
    runs.clamp(ballots)
    return ballots


def _shares(values: Table) -> Table:
    totals: Table = values.sum(axis=-1, keepdims=True)
    return values / np.maximum(totals, 1e-30)
