"""The manual's links, C and C++ code and commands. The Python, Julia and MPI tests run their own pages."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(os.environ["WHITECAP_LIBRARY"])
PAGES = {page.stem: page for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCKS = [
    (name, language, code)
    for name, page in PAGES.items()
    if name != "distributed"
    for language, code in re.findall(r"^```(c|cpp|cuda)\n(.*?)^```", page.read_text(), re.M | re.S)
]

# A GPU's built-in names, for one thread.
ON_THE_HOST = "#define __global__\nstruct { unsigned x; } blockIdx{0}, blockDim{1}, threadIdx{0};\n"


@pytest.fixture
def build_and_run(tmp_path):
    def run(language, code):
        source = tmp_path / f"program.{language}"
        source.write_text(code)
        name, flags, standard = ("CC", "CFLAGS", "c99") if language == "c" else ("CXX", "CXXFLAGS", "c++20")
        compiler = [os.environ[name], *os.environ[flags].split(), f"-std={standard}", "-Wall", "-Wextra", "-Werror"]
        linking = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-o", tmp_path / "program"]
        linking += ["-lfftw3"] if "<fftw3.h>" in code else []
        subprocess.run(
            [*compiler, "-Wno-missing-field-initializers", f"-I{ROOT}/include", source, *linking], check=True
        )
        subprocess.run([tmp_path / "program"], check=True)

    return run


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    page = PAGES[page]
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], target


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((?:docs/)?(\w+)\.md\)", PAGES["README"].read_text(), re.M)
    assert sorted([*listed, "README"]) == sorted(PAGES)


def test_the_site_renders_every_header():
    pages = "".join(page.read_text() for page in ROOT.glob("docs/site/*.rst"))
    headers = {path.name for path in ROOT.glob("include/whitecap/*.h*") if path.stem != "whitecap"}
    assert set(re.findall(r"doxygenfile:: (\S+)", pages)) == {*headers, "mpi.h"}


@pytest.mark.parametrize(
    ("language", "code"),
    [pytest.param(language, code, id=f"{page}-{language}") for page, language, code in BLOCKS if "int main" in code],
)
def test_a_whole_program_runs(language, code, build_and_run):
    build_and_run(language, code)


def test_the_fragments_run_given_a_context(build_and_run):
    fragments = [code for _, language, code in BLOCKS if language == "cpp" and "int main" not in code]
    assert len(fragments) >= 7
    headers = "".join(f"#include <{name}>\n" for name in ["cassert", "complex", "whitecap/whitecap.hpp"])
    body = "".join(f"{{\n{code}}}\n" for code in fragments)
    build_and_run("cpp", f"{headers}int main() {{\nconst whitecap::Context context;\n{body}}}\n")


def test_the_users_kernel_draws_the_librarys_values(build_and_run):
    (kernel,) = (code for _, language, code in BLOCKS if language == "cuda")
    comparison = """
        #include <whitecap/whitecap.hpp>
        int main() {
          std::vector<float> kicked(3), filled(6);
          kick(kicked.data(), 7, 1);
          const whitecap::Context cpu("cpu");
          whitecap::Generator(cpu, 7).fill(whitecap_normal(WHITECAP_TYPE_F32, 0, 0.1), &filled[0], 6);
          return kicked != std::vector<float>(filled.begin() + 3, filled.end());
        }"""
    build_and_run("cpp", ON_THE_HOST + kernel + comparison)


def commands_of(page):
    """All but the synopses, which have words in capitals, and those that run a program of the reader's."""
    lines = re.findall(r"^(?:    )?((?:whitecap (?!wisdom \d|run )|printf ).*)", PAGES[page].read_text(), re.M)
    return [line for line in lines if not re.search(r"\b[A-Z]{2,}\b", line)]


@pytest.mark.parametrize("page", [page for page in PAGES if any("whitecap" in line for line in commands_of(page))])
def test_the_commands_succeed(page, program, tmp_path):
    """Those that need a compiler that is not installed are left out."""
    commands = commands_of(page)
    info = program("info")
    for compiler, target in [("nvrtc", "sm_"), ("hiprtc", "gfx")]:
        if re.search(f"{compiler} +unavailable", info):
            commands = [line for line in commands if target not in line or not re.search("fill|--compile", line)]
    environment = os.environ | {
        "PATH": f"{Path(program.path).parent}:{os.environ['PATH']}",
        "WHITECAP_CACHE_DIR": str(tmp_path / "cache"),
        "WHITECAP_WISDOM": str(tmp_path / "wisdom.txt"),
    }
    for command in commands:
        subprocess.run(["bash", "-o", "pipefail", "-c", command], env=environment, check=True)
