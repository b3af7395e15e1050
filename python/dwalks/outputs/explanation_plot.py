"""Draws an explanation from the top down. Lengths are in points, and the figure grows to fit."""

from __future__ import annotations

from collections import defaultdict
from itertools import product
from math import isfinite
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyBboxPatch, Patch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from dwalks.outputs.atomic import PathLike
from dwalks.outputs.explanation_scene import Gap, Link, OtherSeeds, Scene
from dwalks.outputs.lettering import Lettering
from dwalks.outputs.picture import DPI, Picture, class_colours, draw
from dwalks.words import percent, quoted

Bars: TypeAlias = list[tuple[str, float, str]]
"""Each has a name, a value that is above 0 for the first class, and a note."""

_MARGIN, _PADDING, _COLUMN_GAP, _BAR_ROOM, _BAR_ROW = 16, 7, 64, 110, 15
_THINNEST, _THICKEST = 0.8, 12.0
_INK, _FAINT = "#1a1a1a", "#555555"
_SUBJECT: dict[str, Any] = {"facecolor": _INK, "edgecolor": _INK}
_PLAIN = {"facecolor": "white", "edgecolor": _FAINT, "linewidth": 0.8}
_DOTTED = _PLAIN | {"linestyle": ":", "linewidth": 1.4}


def plot(why: Any, title: str, charts: dict[str, Bars], caption: str, path: PathLike | None) -> Any:
    """`why` has the fields of an `Explanation`."""

    def paint(viewer_has_fonts: bool) -> Picture:
        painter = _Painter(why, [title, caption, *map(str, charts.values())], viewer_has_fonts)
        for name, bars in charts.items():
            painter.chart(name, bars)
        painter.walks()
        painter.legend()
        return painter.finish(title, caption)

    return draw(paint, path)


class _Painter:
    def __init__(self, why: Any, texts: list[str], viewer_has_fonts: bool) -> None:
        self.why, self.scene = why, Scene(why)
        self.columns = self.scene.columns()
        heaviest = max(self.scene.links.values(), default=0) or 1
        self.thickness = {
            link: max(_THICKEST * share / heaviest, _THINNEST)
            for link, share in self.scene.links.items()
        }
        self.nodes = [node for column in self.columns.values() for node in column]
        self.seeds = {node: why.seed_labels[node] for node in self.nodes if node in why.seed_labels}
        self.classes = {evidence.label: evidence for evidence in why.classes}
        self.labels = list(dict.fromkeys([*self.classes, *self.seeds.values()]))
        self.colours = class_colours([*why._labels, *self.labels])
        texts += map(str, [*self.nodes, *self.labels])
        self.lettering = Lettering(texts, viewer_has_fonts=viewer_has_fonts)
        self.figure = Picture(figsize=(1, 1), dpi=DPI, facecolor="white")
        FigureCanvasAgg(self.figure)
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, 72), ylim=(0, 72))
        self.axes.set_axis_off()

    def chart(self, title: str, bars: Bars) -> None:
        """To the right of any others."""
        left = self._extent().x1 + 2 * _MARGIN if self.axes.texts else 0
        self._text(title, (left, 0), 10)
        names, values, notes = zip(*bars, strict=True)
        heights = -4 - _BAR_ROW * np.arange(1, len(bars) + 1)
        rows = zip(self.lettering.distinct(list(names), 30), heights, strict=True)
        start = self._extent(*(self._text(name, (left, y), 9) for name, y in rows)).x1 + _PADDING
        # An infinite bar is drawn well past all the others, and log odds that are tiny look so.
        lengths = np.minimum(values, 3 * (max(map(abs, filter(isfinite, values)), default=0) or 1))
        lengths *= _BAR_ROOM / max(np.ptp([0, *lengths]), 1)
        sides = [*(self.colours[label] for label in self.classes), _FAINT, _FAINT]
        colours, zero = [sides[value < 0] for value in values], start - lengths.min(initial=0)
        self.axes.barh(heights - 4.5, lengths, 11, zero, color=colours)
        self.axes.vlines(zero, -_BAR_ROW, heights[-1] - 13, _FAINT, linewidth=0.8)
        for note, y in zip(notes, heights, strict=True):
            self._text(note, (start + _BAR_ROOM + _PADDING, y), 9, color=_FAINT)

    def walks(self) -> None:
        top = self._extent().y0 - _MARGIN if self.axes.texts else 0
        texts = {node: self._lettered(node) for node in self.nodes}
        sizes = {node: np.add(self._extent(*texts[node]).size, 2 * _PADDING) for node in texts}
        ports = self._ports()
        for (link, end), (_, offset) in ports.items():
            reach = 2 * abs(offset) + self.thickness[link] + 2 * _PADDING
            sizes[link[end]][1] = max(sizes[link[end]][1], reach)
        heights = [sum(sizes[node][1] + _MARGIN for node in own) for own in self.columns.values()]
        boxes, x, gap = {}, 0.0, max(_COLUMN_GAP, max(heights) / 4)
        for column, height in zip(self.columns.values(), heights, strict=True):
            # Boxes of one width leave the links a clear channel between two columns.
            width, y = max(sizes[node][0] for node in column), top - (max(heights) - height) / 2
            for node in column:
                boxes[node] = Bbox([(x + gap / 2, y - sizes[node][1]), (x + gap / 2 + width, y)])
                self._box(node, boxes[node], texts[node])
                y = boxes[node].y0 - _MARGIN
            x += width + gap
        for link in self.thickness:
            ends = []
            for end in (0, 1):
                box, (side, offset) = boxes[link[end]], ports[link, end]
                x, y = np.add(_centre(box), (side * box.width / 2, offset))
                ends.append([(x, y), (x + side * gap / 2, y)])
            self._link(link, np.array([*ends[0], *ends[1][::-1]]))

    def legend(self) -> None:
        of_set, entries = bool(self.why.title), [(_SUBJECT, "The node explained")]
        names = self.lettering.distinct([quoted(label) for label in self.labels], 80)
        for label, name in zip(self.labels, names, strict=True):
            text = f"Seed of class {name}"
            if evidence := self.classes.get(label):
                text = f"Class {name}, with probability {percent(evidence.probability)}"
                text = f"Members and walks of set {name}" if of_set else text
                text += "" if evidence.walks else ", and no D-walks at this length"
            entries.append((_seed_style(self.colours[label]), text))
        if set(self.nodes) - {self.why.node, *self.seeds, *self.scene.fractions}:
            entries.append((_PLAIN, "Other node" if of_set else "Unlabelled node"))
        if nouns := [node.noun for node in self.nodes if isinstance(node, OtherSeeds)]:
            entries.append((_DOTTED, f"The other {nouns[0]}s, whose walks are not drawn"))
        handles = [Patch(**style) for style, _ in entries]
        bare: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0, "frameon": False}
        legend = self.axes.legend(
            handles, [""] * len(handles), loc="upper left", fontsize=9, **bare
        )
        legend.set_bbox_to_anchor((0, self._extent().y0 - _MARGIN), self.axes.transData)
        for artist, (_, text) in zip(legend.get_texts(), entries, strict=True):
            artist.set(text=self.lettering.lines(text, 130, 3), **self.lettering.style(9))

    def finish(self, title: str, caption: str) -> Picture:
        drawn = self._extent()
        width = max(drawn.width, 480)
        self._text(title, (0, _MARGIN), 13, int(width / 7.3), 5, va="bottom")
        self._text(caption, (0, drawn.y0 - _PADDING), 8.5, int(width / 4.7), 8, color=_FAINT)
        page = self._extent().padded(_MARGIN)
        self.axes.set(xlim=page.intervalx, ylim=page.intervaly)
        self.figure.set_size_inches(page.width / 72, page.height / 72)
        return self.figure

    def _text(
        self, text: str, at: Any, size: float, columns: int = 60, most: int = 1, **style: Any
    ) -> Any:
        style = {"va": "top", "color": _INK} | self.lettering.style(size) | style
        return self.axes.text(at[0], at[1], self.lettering.lines(text, columns, most), **style)

    def _extent(self, *artists: Any) -> Bbox:
        """Of these, or of all that has been drawn."""
        artists = artists or (*self.axes.texts, *self.axes.patches, self.axes.get_legend())
        pixels = Bbox.union([artist.get_window_extent() for artist in artists if artist])
        return pixels.transformed(self.axes.transData.inverted())

    def _lettered(self, node: Any) -> list[Any]:
        """Its name just above the origin, and any shares just below."""
        size, colour = (12, "white") if node == self.why.node else (10, _INK)
        texts = [self._text(str(node), (0, 0), size, 24, 4, ha="center", va="bottom", color=colour)]
        if fractions := self.scene.fractions.get(node):
            note = "starts {}, ends {}".format(*map(percent, fractions))
            texts.append(self._text(note, (0, -1), 8, ha="center", color=_FAINT))
        return texts

    def _box(self, node: Any, box: Bbox, texts: list[Any]) -> None:
        style: dict[str, Any] = _DOTTED if isinstance(node, Gap) else _PLAIN
        if node == self.why.node:
            style = _SUBJECT
        elif node in self.seeds:
            style = _seed_style(self.colours[self.seeds[node]])
        elif isinstance(node, OtherSeeds):
            style = _DOTTED | {"edgecolor": self.colours[node.label]}
        shape = "round,pad=0,rounding_size=4"
        self.axes.add_patch(FancyBboxPatch(box.p0, box.width, box.height, shape, zorder=2, **style))
        shift = _centre(box) - _centre(self._extent(*texts))
        for text in texts:
            text.set_position(text.get_position() + shift)

    def _ports(self) -> dict[tuple[Link, int], tuple[int, float]]:
        """The side of its box that each end of a link meets, and how far above the middle."""
        places = {
            node: (column, len(nodes) / 2 - row)
            for column, nodes in self.columns.items()
            for row, node in enumerate(nodes)
        }
        stacks, ports = defaultdict(list), {}
        for link, end in product(self.thickness, (0, 1)):
            (column, _), (far_column, far_height) = places[link[end]], places[link[1 - end]]
            # A link within a column swings out, away from the explained node.
            side = 1 if (far_column - column or column) >= 0 else -1
            stacks[link[end], side].append((far_height, link, end))
        for (_, side), stack in stacks.items():
            stack.sort(key=itemgetter(0))
            rooms = [self.thickness[link] + (7 if self.why.directed else 2) for _, link, _ in stack]
            offsets = np.cumsum(rooms) - np.add(rooms, sum(rooms)) / 2
            for (_, link, end), offset in zip(stack, offsets, strict=True):
                ports[link, end] = side, offset
        return ports

    def _link(self, link: Link, points: Any) -> None:
        """A cubic curve by its four points."""
        colour, thickness = self.colours[link.label], self.thickness[link]
        if isinstance(link.source, OtherSeeds):
            colour = _tint(colour)
        elif self.why.directed:
            (x, y), side = points[3], np.sign(points[2, 0] - points[3, 0])
            base, half = x + side * (6 + thickness / 2), (thickness + 5) / 2
            self.axes.fill([x, base, base], [y, y - half, y + half], facecolor=colour)
            points[3, 0] = base - side / 2
        curve = Path(points, [Path.MOVETO, *[Path.CURVE4] * 3])
        dashes = "-" if self.scene.links[link] or not self.why.shortest_walk else "--"
        style = {"edgecolor": colour, "linewidth": thickness, "linestyle": dashes}
        self.axes.add_patch(PathPatch(curve, fill=False, capstyle="butt", **style))


def _centre(box: Bbox) -> Any:
    return (box.p0 + box.p1) / 2


def _seed_style(colour: str) -> dict[str, Any]:
    return {"facecolor": _tint(colour), "edgecolor": colour, "linewidth": 1.4}


def _tint(colour: str) -> tuple[float, ...]:
    return tuple(0.75 + 0.25 * part for part in to_rgb(colour))
