"""The HTML that a notebook shows. All text passes through `escape`, so it stays text."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], notes: Iterable[str] = ()) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f'<{tag} dir="auto">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    head = f"<thead>{row('th', headings)}</thead>" if headings else ""
    body = "".join(row("td", cells) for cells in rows)
    return f"<table>{head}<tbody>{body}</tbody></table>" + "".join(f"<div>{escape(note)}</div>" for note in notes)


def paragraph(text: str) -> str:
    return f'<p dir="auto">{escape(text)}</p>'


def embedded_page(path: Path) -> str:
    """A whole page in a frame. The notebook then holds the page, and needs no access to its file."""
    # Without a base of its own, the page's links to its own parts would lead to the notebook's address.
    page = escape(path.read_text(encoding="utf-8").replace("<head>", '<head><base href="about:srcdoc">', 1))
    style = "width: 100%; height: 720px; border: 1px solid #8884"
    return f'<iframe title="Report" sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'
