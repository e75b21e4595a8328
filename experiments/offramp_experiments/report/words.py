"""Numbers and users' names as short, plain text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_GROUPED_FROM, _GROUPED_BELOW = 1e5, 1e9
_BREAKS = (r"(?<=, )", r"(?<=: )|(?<= )(?=\()", r"(?<=[ ,/])")
"""Where a line may end, the best places first."""
_WIDTHS_EM = {
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZ", 0.72),
    **dict.fromkeys("MW%@&#", 0.95),
    **dict.fromkeys("mw±+=<>", 0.78),
    **dict.fromkeys("fijlrtIJ()[]/:;!-", 0.34),
    **dict.fromkeys(" .,", 0.25),
}


def one_line(text: str) -> str:
    """With a space for each character that would move a terminal's cursor or break a line."""
    return _CONTROLS.sub(" ", text)


def tidy(number: float, digits: int = 6) -> str:
    """As a person would write it: 20, 0.5, 250,000 or 1e-5."""
    rounded = float(f"{number:.{digits}g}") + 0.0
    if _GROUPED_FROM <= abs(rounded) < _GROUPED_BELOW:
        return f"{rounded:,.15g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{rounded:.{max(digits, 6)}g}")


def width_em(text: str) -> float:
    """About how wide it is in Times, rather more than less, as a multiple of the font's size."""
    return sum(_WIDTHS_EM.get(one, 0.5 if one.isascii() else 1) for one in text)


def clipped(text: str, most: int) -> str:
    """Without its middle if it is too long, since names tend to differ at their ends."""
    text = one_line(text)
    if cell_len(text) <= most:
        return text
    half = max(1, most * len(text) // cell_len(text) // 2)
    return f"{text[: half - 1]}…{text[-half:]}"


def _pieces(text: str, width: int, breaks: Sequence[str] = _BREAKS) -> list[str]:
    if cell_len(text.rstrip()) <= width:
        return [text]
    if not breaks:
        return chop_cells(text, width)
    return [one for part in re.split(breaks[0], text) for one in _pieces(part, width, breaks[1:])]


def wrapped(text: str, width: int, lines: int = 3) -> str:
    """In about that many lines of `width` characters."""
    done = [""]
    for piece in _pieces(clipped(text, width * lines), width):
        if done[-1] and cell_len((done[-1] + piece).rstrip()) > width:
            done.append("")
        done[-1] += piece
    return "\n".join(line.strip() for line in done)


def distinct(texts: Iterable[str]) -> list[str]:
    """With a number after those that shortening has made alike."""
    texts = list(texts)
    counts, seen = Counter(texts), Counter[str]()
    found = []
    for text in texts:
        seen[text] += 1
        found.append(f"{text} ({seen[text]})" if counts[text] > 1 else text)
    return found


def listed(texts: Sequence[str], most: int, between: str = ", ") -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return between.join(texts[:most]) + more
