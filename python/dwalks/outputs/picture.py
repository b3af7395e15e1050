"""Makes and saves a picture, whatever the user's matplotlib settings, and without pyplot."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable

from dwalks.extras import require
from dwalks.outputs.atomic import PathLike, replacing
from dwalks.outputs.formats import picture_format

require("matplotlib", extra="plot")

import matplotlib.style  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

DPI = 144


class Picture(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain `Figure` only once pyplot has been used."""
        self.savefig(buffer := io.BytesIO(), format="png", dpi=96)
        return buffer.getvalue()


def draw(paint: Callable[[bool], Figure], path: PathLike | None) -> Figure:
    """Calls `paint(whether the viewer brings the fonts)`, and saves the figure to any `path`."""
    kind = None if path is None else picture_format(path)
    # In an SVG file the ids stay text, which can be searched and copied.
    settings = {"svg.fonttype": "none", "svg.hashsalt": "dwalks"}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = paint(kind == "svg")
        if path is not None:
            with replacing(path) as file:
                figure.savefig(file, format=kind, dpi=DPI)
    return figure
