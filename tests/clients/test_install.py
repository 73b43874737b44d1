"""An installed Whitecap serves projects outside the checkout, also after it has been moved."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "clients" / "examples"
CMAKE = os.environ["CMAKE_COMMAND"]


def run(*command, **environment):
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(CMAKE, "--install", os.environ["WHITECAP_BUILD"], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_command_finds_the_installed_library(prefix):
    assert "cpu" in run(prefix / "bin/whitecap", "info")
    assert str(prefix) in run("ldd", prefix / "bin/whitecap")


def test_the_examples_build_through_find_package(prefix, tmp_path):
    source = prefix / "share/doc/whitecap/clients/examples"
    build = tmp_path / "build"
    run(CMAKE, "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", build, "--parallel", "1", "--target", "example_tone")
    assert "bin 5" in run(build / "example_tone")


@pytest.mark.parametrize(("page", "source"), [("README.md", "example.cpp"), ("docs/install.md", "program.cpp")])
def test_the_manuals_compile_line_builds_the_readmes_program(prefix, tmp_path, monkeypatch, page, source):
    if not (prefix / "lib/libwhitecap.so").exists():
        pytest.skip("this system's libraries go in lib64")
    manual = prefix / "share/doc/whitecap"
    monkeypatch.chdir(tmp_path)
    Path(".local").symlink_to(prefix)
    Path(source).write_text(re.search(r"```cpp\n(.*?)```", (manual / "README.md").read_text(), re.S)[1])
    lines = re.findall(r"^(?:export|c\+\+) .*", (manual / page).read_text(), re.M)
    script = "\n".join(['c++() { command "$CXX" $CXXFLAGS "$@"; }', *lines, "./a.out"])
    assert "The sum of the noise" in run("bash", "-ec", script, HOME=str(tmp_path))


def test_the_installed_readme_links_to_installed_pages(prefix):
    folder = prefix / "share/doc/whitecap"
    links = re.findall(r"\]\(([^)#]+)", (folder / "README.md").read_text())
    assert "docs/transforms.md" in links
    assert [link for link in links if not (folder / link).exists()] == []


@pytest.mark.skipif(shutil.which("dpkg-deb") is None, reason="not a Debian system")
def test_the_debian_package_names_the_libraries_that_it_needs(tmp_path):
    config = Path(os.environ["WHITECAP_BUILD"]) / "CPackConfig.cmake"
    run(Path(CMAKE).with_name("cpack"), "--config", config, "-G", "DEB", "-B", tmp_path)
    needs = run("dpkg-deb", "--field", next(tmp_path.glob("*.deb")), "Depends")
    assert "libpng" in needs
    assert "libstdc++" in needs


@pytest.mark.parametrize(("language", "name", "header"), [("C", "main.c", "h"), ("CXX", "main.cpp", "hpp")])
def test_a_project_of_one_language_and_an_old_standard_can_link(prefix, tmp_path, language, name, header):
    (tmp_path / name).write_text(
        f"#include <whitecap/whitecap.{header}>\nint main() {{ return !whitecap_version(); }}\n"
    )
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(user {language})
        set(CMAKE_{language}_STANDARD 11)
        find_package(whitecap REQUIRED)
        add_executable(user {name})
        target_link_libraries(user whitecap::whitecap)""")
    run(CMAKE, "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", tmp_path / "build")
    run(tmp_path / "build/user")


def test_a_c_program_builds_through_pkg_config(prefix, tmp_path):
    folder = next(prefix.rglob("whitecap.pc")).parent
    flags = run("pkg-config", "--cflags", "--libs", "whitecap", PKG_CONFIG_PATH=str(folder)).split()
    strict = [*os.environ["CFLAGS"].split(), "-std=c99", "-pedantic-errors"]
    run(os.environ["CC"], *strict, EXAMPLES / "tone.c", "-o", tmp_path / "tone", *flags, "-lm")
    assert "bin 5" in run(tmp_path / "tone", LD_LIBRARY_PATH=str(folder.parent))
