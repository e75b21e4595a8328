"""Finds installed fonts for names that Matplotlib's own font cannot draw."""

import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_DEFAULT = "DejaVu Sans"
_REGULAR = 400
_EAST_ASIAN = "Noto Sans CJK (the package fonts-noto-cjk on Debian and Ubuntu)"
_SYMBOLS = "Symbola (the package fonts-symbola on Debian and Ubuntu)"
_OTHER_SCRIPTS = "Noto Sans for that script (the package fonts-noto-core on Debian and Ubuntu)"


def _drawn_by(font: FT2Font, characters: set[str]) -> set[str]:
    return {one for one in characters if font.get_char_index(ord(one))}


def _unlike_default(font: font_manager.FontEntry) -> tuple[bool, bool, int]:
    """Least for an upright sans-serif font of the regular weight."""
    return "Sans" not in font.name, font.style != "normal", abs(int(font.weight) - _REGULAR)


def _is_truetype(file: str) -> bool:
    profile = FT2Font(file).get_sfnt_table("maxp")
    return profile is not None and profile["version"] == (1, 0)


def _font_for(character: str) -> str:
    if unicodedata.category(character) == "So":
        return _SYMBOLS
    wide = unicodedata.east_asian_width(character) in "WFH"
    return _EAST_ASIAN if wide else _OTHER_SCRIPTS


class Fonts:
    """Gives figures the fonts that their texts need, and remembers what no font has."""

    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        """The font's file for each character that the default font lacks."""
        self._missing: set[str] = set()

    def provide(self, figure: Figure) -> list[str]:
        """Gives its texts the further fonts that they need, and returns those fonts' files."""
        texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
        characters = {
            one
            for text in texts
            for one in text.get_text()
            if unicodedata.category(one) not in ("Cc", "Cf")
        }
        default = font_manager.get_font(font_manager.findfont(_DEFAULT))
        lacking = characters - _drawn_by(default, characters)
        if new := lacking - self._missing - self._files.keys():
            self._search(new)
        files = sorted({self._files[one] for one in lacking - self._missing})
        for text in texts:
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), _DEFAULT, *files])))
        return files

    @contextmanager
    def drawing(self, figure: Figure) -> Iterator[None]:
        """Draw the figure inside this block. `advice` takes the place of Matplotlib's warnings."""
        # A PDF's font type 42 can only hold TrueType outlines.
        kind = 42 if all(map(_is_truetype, self.provide(figure))) else 3
        with warnings.catch_warnings(), rc_context({"pdf.fonttype": kind, "ps.fonttype": kind}):
            warnings.filterwarnings(
                "ignore", "(?s)Glyph .* missing from|Matplotlib currently does not"
            )
            yield

    def _search(self, lacking: set[str]) -> None:
        """Reads the files themselves: Matplotlib's stored list misses fonts installed since."""
        found = []
        for file in sorted(font_manager.findSystemFonts()):
            with suppress(OSError, RuntimeError):  # Damaged, or made of bitmaps.
                font = FT2Font(file)
                if drawn := _drawn_by(font, lacking):
                    found.append((font_manager.ttfFontProperty(font), drawn))
        found.sort(key=lambda one: (-len(one[1]), *_unlike_default(one[0])))
        for entry, drawn in found:
            if drawn & lacking:
                # Its path becomes its family's name, so that Matplotlib picks this very file.
                file = entry.fname
                known = font_manager.FontEntry(file, name=file, weight=_REGULAR, size="scalable")
                font_manager.fontManager.ttflist.append(known)
                self._files |= dict.fromkeys(drawn & lacking, file)
                lacking = lacking - drawn
        self._missing |= lacking

    @property
    def advice(self) -> str:
        """One line on what to install. Empty if every character was drawn."""
        if not self._missing:
            return ""
        missing = sorted(self._missing)
        fonts = " and ".join(dict.fromkeys(map(_font_for, missing)))
        return (
            f"No installed font has {' '.join(missing[:6])}, so the figures show boxes. "
            f"Install {fonts}, then run `offramp report` on the result folder."
        )
