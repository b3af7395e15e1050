"""Users' text in a picture: as it is, in fonts that have its characters, and in lines that fit."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from matplotlib import font_manager

from dwalks.outputs.preview import printed_width
from dwalks.words import examples, harmless, warn

_FONT = "DejaVu Sans"


class Lettering:
    """Fonts for some texts. Where the viewer brings the fonts, none need be installed here."""

    def __init__(self, texts: Iterable[str], *, viewer_has_fonts: bool) -> None:
        self.families = [_FONT]
        lacking = _lacking(font_manager.findfont(_FONT), set(harmless("".join(texts))))
        for font in _installed_fonts() if lacking else ():
            if (still := _lacking(font.fname, lacking)) != lacking:
                self.families.append(font.name)
                if not (lacking := still):
                    break
        self._codes = {} if viewer_has_fonts else {ord(c): ascii(c)[1:-1] for c in lacking}
        if self._codes:
            warn(
                f"no font that matplotlib knows has {examples(sorted(lacking))}, so the picture "
                "shows their codes: save it as .svg, or install a font such as Noto Sans CJK"
            )

    def style(self, size: float) -> dict[str, Any]:
        """Keywords for matplotlib's `Text`, under which `$` starts no formula."""
        return {"family": self.families, "size": size, "parse_math": False, "usetex": False}

    def lines(self, text: str, columns: int, most: int) -> str:
        """At most `most` lines. Longer text loses its middle, since ids differ at the ends."""
        text = harmless(text).translate(self._codes)
        columns = columns * len(text) // max(printed_width(text), len(text), 1) or 1
        lines = textwrap.wrap(text, columns) if len(text) > columns else [text]
        if len(lines) > most:
            lines[most - 1 :] = ["…" + text[1 - columns :]]
        return "\n".join(lines)


def _installed_fonts() -> list[Any]:
    # matplotlib's own "Last Resort" has a placeholder for every character.
    fonts = [font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name]
    regular = (font for font in fonts if font.style == "normal" and font.weight in (400, 500))
    return sorted(regular, key=lambda font: ("Sans" not in font.name, font.name))


def _lacking(font_file: Any, characters: set[str]) -> set[str]:
    # matplotlib's list of fonts is a cache, and may name some that have gone.
    with suppress(OSError, RuntimeError):
        font = font_manager.get_font(font_file)
        return {character for character in characters if not font.get_char_index(ord(character))}
    return characters
