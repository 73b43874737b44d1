"""Promises about the project as a whole: its layers, its exports and its manual."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(os.environ["WHITECAP_LIBRARY"])
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MAY_INCLUDE = {
    "include": {"whitecap"},
    "kernels": {"kernels"},
    "plan": {"plan", "kernels"},
    "rng": {"rng", "whitecap"},
    "library": {"library", "plan", "kernels", "rng", "whitecap"},
    "clients": {"clients", "whitecap"},
}
PROGRAMS = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in (ROOT / "README.md", ROOT / "docs/transforms.md")
    for number, (language, code) in enumerate(re.findall(r"^```(c|cpp)\n(.*?)^```", page.read_text(), re.M | re.S))
]


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_run_one_way(folder):
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in {".c", ".h", ".cpp", ".hpp", ".cu"}]
    assert sources
    forbidden = {*MAY_INCLUDE, "whitecap", "tests"} - MAY_INCLUDE[folder]
    for path in sources:
        included = set(re.findall(r'^#include ["<](?:\.\./)*(\w+)/', path.read_text(), re.M))
        assert not included & forbidden, path


def test_the_library_exports_exactly_its_c_api():
    headers = "".join(path.read_text() for path in (ROOT / "include/whitecap").glob("*.h"))
    declared = set(re.findall(r"^WHITECAP_API[^(;]*?(whitecap_\w+)\(", headers, re.M))
    listing = subprocess.run(["nm", "-D", "--defined-only", LIBRARY], capture_output=True, text=True, check=True)
    assert {line.split()[-1] for line in listing.stdout.splitlines()} == declared


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], target


@pytest.mark.parametrize(("language", "code"), PROGRAMS)
def test_the_manuals_programs_run(language, code, tmp_path):
    source = tmp_path / f"program.{language}"
    source.write_text(code)
    name, standard = ("CC", "-std=c99") if language == "c" else ("CXX", "-std=c++20")
    compiler = [os.environ[name], *os.environ[f"{name.replace('CC', 'C')}FLAGS"].split(), standard]
    linking = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
    subprocess.run([*compiler, f"-I{ROOT / 'include'}", source, *linking, "-o", tmp_path / "program"], check=True)
    subprocess.run([tmp_path / "program"], check=True)
