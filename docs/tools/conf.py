"""Sphinx's settings for the site: `make docs`.

The sources are the whole checkout, so that a link between any two files works as it does in plain
Markdown. The sidebar is read from docs/index.md, so the pages hold nothing that only Sphinx knows.
"""

import re
import tomllib
from pathlib import Path

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

ROOT = Path(__file__).parents[2]

project = "offramp"
release = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
extensions = ["myst_parser"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md"]
exclude_patterns = [".*", "results", "site", "tests"]
nitpicky = True
smartquotes = False  # They would turn the -- of an option into a dash.
highlight_language = "text"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

html_theme = "furo"
html_title = f"offramp {release}"
html_math_renderer = "mathml"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_extra_path = ["index.html"]
html_copy_source = html_show_copyright = html_use_index = False


def _add_sidebar(app: Sphinx, page: str, source: list[str]) -> None:
    """A group for each section of the index, with the page that starts each row of its table."""
    if page != root_doc:
        return
    for section in source[0].split("\n## ")[1:]:
        caption = section.partition("\n")[0]
        rows = re.findall(r"^\| \[(.+?)\]\((\S+)\.md\)", section, re.MULTILINE)
        entries = "".join(f"{title} <{name}>\n" for title, name in rows)
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"


def _write_math(translator: HTML5Translator, node: nodes.Element) -> None:
    """Browsers draw MathML themselves, so the site needs no network."""
    block = isinstance(node, nodes.math_block)
    latex = node.astext().replace(r"\log", r"\,\log")  # Or "b log" would be drawn as one word.
    translator.body.append(convert(latex, display="block" if block else "inline"))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.connect("source-read", _add_sidebar)
    app.add_html_math_renderer("mathml", (_write_math, None), (_write_math, None))
