"""The page that every drawing is on, and text made safe for it."""

import html
import textwrap
import unicodedata

WIDTH, HEIGHT = 960, 720
PAPER = "#f8efdc"
CHARCOAL = "#2b2420"
WALL = "#30261f"  # behind a board
OCHRE = "#eab549"
SERIF = "DejaVu Serif, Georgia, serif"
_MARGIN = 24
_LETTER_WIDTH, _LINE_HEIGHT = 0.61, 1.25  # of monospaced type, in ems


def escape(words: object) -> str:
    """Text for an element or an attribute. What XML cannot hold, or would turn the line round, becomes a blank."""
    unfit = ("Cc", "Cf", "Cs", "Cn")
    return html.escape("".join(" " if unicodedata.category(letter) in unfit else letter for letter in str(words)))


def page(content: str, label: str, background: str = PAPER, size: tuple[int, int] = (WIDTH, HEIGHT)) -> str:
    width, height = size
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" '
        f'aria-label="{escape(label)}" font-family="DejaVu Sans, Verdana, sans-serif" fill="{CHARCOAL}" '
        'stroke-linejoin="round" stroke-linecap="round">'
        f'<rect width="{width}" height="{height}" fill="{background}"/>{content}</svg>'
    )


def text_page(words: str, label: str) -> str:
    """Plain text in the largest type at which all of it fits."""
    for size in range(20, 0, -1):
        columns = int((WIDTH - 2 * _MARGIN) / (size * _LETTER_WIDTH))
        lines = [part for line in words.splitlines() for part in textwrap.wrap(line, columns) or [""]]
        if len(lines) * size * _LINE_HEIGHT <= HEIGHT - 2 * _MARGIN:
            break
    rows = "".join(
        f'<text x="{_MARGIN}" y="{_MARGIN + size * (1 + row * _LINE_HEIGHT):g}" xml:space="preserve">'
        f"{escape(line)}</text>"
        for row, line in enumerate(lines)
    )
    return page(f'<g font-family="DejaVu Sans Mono, monospace" font-size="{size}">{rows}</g>', label)
