"""An explanation in words and tables, for a terminal or a notebook."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from dwalks.outputs.preview import html_table, text_table
from dwalks.words import counted, harmless

if TYPE_CHECKING:
    from dwalks.results.evidence import Evidence
    from dwalks.results.explanation import Explanation

_LINE = 100
_LONGEST_PATH = 24


class _Heading(NamedTuple):
    text: str


class _Paths(NamedTuple):
    """Apart from tables, whose cells are cut short."""

    title: tuple[str, str]
    rows: list[tuple[str, str]]


_Block: TypeAlias = str | _Heading | _Paths | dict[str, list[Any]]


def as_text(explanation: Explanation) -> str:
    parts = []
    for block in _blocks(explanation):
        if isinstance(block, dict):
            parts.append(textwrap.indent(text_table(block, limit=None), "  "))
        elif isinstance(block, _Paths):
            rows = [block.title, *block.rows]
            width = max(len(first) for first, _ in rows)
            parts.append("\n".join(f"  {first:>{width}}  {harmless(path)}" for first, path in rows))
        else:
            text = harmless(block if isinstance(block, str) else block.text)
            parts.append(textwrap.fill(text, _LINE, break_long_words=False, break_on_hyphens=False))
    return "\n\n".join(parts)


def as_html(explanation: Explanation) -> str:
    def tag(name: str, text: str) -> str:
        return f'<{name} style="text-align: left">{html.escape(harmless(text))}</{name}>'

    parts = []
    for block in _blocks(explanation):
        if isinstance(block, dict):
            parts.append(html_table(block, limit=None))
        elif isinstance(block, _Paths):
            rows = [("th", block.title), *(("td", row) for row in block.rows)]
            cells = ("".join(tag(name, cell) for cell in row) for name, row in rows)
            parts.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>")
        else:
            parts.append(tag("p", block) if isinstance(block, str) else tag("h4", block.text))
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def headline(explanation: Explanation) -> str:
    """The verdict in a sentence or two."""
    node, hidden = f"Node {quoted(explanation.node)}", explanation.hidden
    if hidden is None:
        return f"{node} {_verdict(explanation)}."
    if hidden.status == "predicted":
        stance = "agrees" if hidden.label == explanation.label else "disagrees"
        opinion = f"the graph {stance}: it"
    else:
        opinion = "it"
    return (
        f"{node} is a seed of class {quoted(explanation.label)}. "
        f"With that label hidden, {opinion} {_verdict(hidden)}."
    )


def quoted(name: Any) -> str:
    """Text in quotes, with nothing in it doubled or escaped, and other values as they print."""
    return f"'{name}'" if isinstance(name, str) else str(name)


def percent(fraction: float) -> str:
    """Only all is 100%, and only none is 0%.

    >>> [percent(fraction) for fraction in (1, 0.99996, 0.316, 0.0421, 0.00002, 0)]
    ['100%', '>99%', '32%', '4.2%', '<0.1%', '0%']
    """
    if 0 < fraction < 0.001:
        return "<0.1%"
    if 0.99 < fraction < 1 - 1e-9:
        return ">99%"
    return f"{fraction:.1%}" if 0 < fraction < 0.0995 else f"{fraction:.0%}"


def _verdict(explanation: Explanation) -> str:
    winner, runner_up = explanation.winner, explanation.runner_up
    if winner is None:
        return "gets no class"
    label, chance = quoted(winner.label), percent(winner.probability)
    if explanation.status == "tie" and runner_up:
        return (
            f"is tied between classes {label} and {quoted(runner_up.label)}, at {chance} each, "
            "and gets the first in sorted order"
        )
    return f"gets class {label}, with probability {chance}"


def _blocks(explanation: Explanation) -> Iterator[_Block]:
    yield _Heading(headline(explanation))
    if explanation.hidden:
        yield from filter(None, [explanation.reason])
        explanation = explanation.hidden
    yield from filter(None, [explanation.reason])
    if walk := explanation.shortest_walk:
        yield _Paths(("steps", "shortest walk"), [(f"{len(walk) - 1:,}", _path(walk))])
    if not (classes := explanation.classes):
        return
    yield {
        "class": [str(evidence.label) for evidence in classes],
        "probability": [evidence.probability for evidence in classes],
        "betweenness": [evidence.betweenness for evidence in classes],
    }
    rule = (
        "The probabilities blend walks of several lengths with the neighbours' votes, and so may "
        "rank the classes differently"
        if explanation.blended
        else "A probability is in proportion to the class's prior times its betweenness"
    )
    yield (
        "Betweenness is how often a walk from a seed back to a seed of its class visits this node, "
        f"at length {explanation.length}. {rule}."
    )
    for evidence in classes:
        yield from _class_blocks(evidence, explanation)


def _class_blocks(evidence: Evidence, explanation: Explanation) -> Iterator[_Block]:
    name, whole = f"Class {quoted(evidence.label)}", evidence.betweenness
    if not whole:
        yield _Heading(f"{name} has no betweenness here at length {explanation.length}.")
        return
    seeds, (others, *rest) = evidence._leading_seeds(explanation.top)
    yield _Heading(f"{name}: its betweenness comes from {counted(len(seeds) + others, 'seed')}.")
    rows = [(str(seed), starts, ends) for seed, starts, ends in seeds]
    if others:
        rows.append((f"({counted(others, 'other')})", rest[0], rest[1]))
    yield {
        "seed": [row[0] for row in rows],
        "walks from it": [percent(row[1] / whole).rjust(13) for row in rows],
        "walks to it": [percent(row[2] / whole).rjust(11) for row in rows],
    }
    walks = [(percent(walk.share / whole), _path(walk.path)) for walk in evidence.walks]
    yield _Paths(("share", "likeliest walks"), walks)


def _path(nodes: tuple[Any, ...]) -> str:
    names, half = list(map(str, nodes)), _LONGEST_PATH // 2
    if len(names) > _LONGEST_PATH + 1:
        names[half:-half] = [f"({counted(len(names) - 2 * half, 'node')})"]
    return " -> ".join(names)
