"""Sphinx's settings. The README is the first page, and its tables of pages become the navigation."""

import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

ROOT = Path(__file__).resolve().parents[2]

project = "Whitecap"
(release,) = re.findall(r"^  VERSION (\S+)$", (ROOT / "CMakeLists.txt").read_text(), re.M)
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/site/*.rst"]
exclude_patterns = [".*", "build*"]
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_copybutton"]

html_theme = "furo"
html_title = f"Whitecap {release}"
html_show_copyright = False
html_static_path = ["wide.css"]
html_css_files = ["wide.css"]
html_copy_source = False
highlight_language = "text"
myst_heading_anchors = 3

default_role = "code"
smartquotes = False
toc_object_entries_show_parents = "hide"

breathe_projects = {"whitecap": str(ROOT / "build-docs/xml")}
breathe_default_project = "whitecap"
breathe_domain_by_extension = {"h": "c"}
breathe_default_members = ("members", "undoc-members")
breathe_show_include = False

# With the extension mocked, the manual is rendered without building the library.
autodoc_mock_imports = ["whitecap._native"]
autodoc_default_options = {"members": True, "undoc-members": True, "special-members": "__call__"}
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
autodoc_typehints = "none"


def toctree(caption: str, pages: list[str]) -> str:
    return "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", "", *pages, "```", ""])


def add_navigation(_: Sphinx, page: str, source: list[str]) -> None:
    if page != root_doc:
        return
    for caption, rows in re.findall(r"^\| ([^|]+) \| Contents \|\n((?:\|.*\n)+)", source[0], re.M):
        links = re.findall(r"^\| \[(.+?)\]\((\S+)\.md\)", rows, re.M)
        source[0] += toctree(caption, [f"{title} <{path}>" for title, path in links])
    source[0] += toctree("API", [f"docs/site/{name}" for name in ("python", "c", "cpp")])


def redirect_links(_: Sphinx, page: str, source: list[str]) -> None:
    """A link to a C header leads to its part of the API. The site has no folders, so a link to one becomes its text."""

    def redirected(link: re.Match[str]) -> str:
        path = (ROOT / page).parent / link[2]
        return f"[{link[1]}](#{path.name})" if path.suffix == ".h" else link[1] if path.is_dir() else link[0]

    source[0] = re.sub(r"\[([^][]+)\]\(([\w./]+)\)", redirected, source[0])


def escape_formulas(*arguments: Any) -> None:
    """In a docstring, bars and stars are mathematics, and not reStructuredText's markup."""
    lines = arguments[-1]
    lines[:] = [re.sub(r"(`[^`]*`)|[|*]", lambda found: found[1] or "\\" + found[0], line) for line in lines]


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", escape_formulas, priority=0)
    app.connect("source-read", redirect_links)
    app.connect("source-read", add_navigation)
