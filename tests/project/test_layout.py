"""Imports run one way, and the wheel holds the whole product."""

import ast
import collections
import graphlib
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import plywise.engine

ROOT = Path(__file__).parents[2]
FOLDERS = ["books", "cli", "engine", "protocols"]
PUBLIC_API = "engine"
LOWEST_FIRST = [
    {"engine.errors", "engine.version"},
    {"engine.limits", "engine.results", "engine.settings"},  # plain values, public like errors
    {"engine.rules", "engine.jobs"},
    {"engine.storage"},
    {"engine.jit"},
    {"engine.board"},
    {"engine.files"},
    {"engine.evaluation", "engine.endgame", "engine.training"},
    {"engine.strategies"},
    {"engine.search"},
    {"engine.playing"},
    {PUBLIC_API},
    {"engine.games"},
    {"engine.learning", "engine.analysis"},
    {"books"},
    {"protocols"},
    {"cli"},
]
HEIGHTS = {name: height for height, names in enumerate(LOWEST_FIRST) for name in names}
SOURCES = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]


def layer_of(parts):
    return ".".join(parts[:2]) if ".".join(parts[:2]) in HEIGHTS else parts[0]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_run_one_way():
    assert len(SOURCES) > 50
    for path in SOURCES:
        own = layer_of(path.relative_to(ROOT).with_suffix("").parts)
        for package, *parts in imports_of(path):
            if package == "plywise":
                used = layer_of(parts)
                assert used == own or HEIGHTS[used] < HEIGHTS[own], f"{path} imports {used}"
            elif package in ("numba", "llvmlite"):
                assert own == "engine.jit", f"{path} imports {package}"
            if package == "numba":
                assert path.parent.name == "codegen", f"{path} imports Numba"


def name_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["plywise", *parts]).removesuffix(".__init__")


def import_graph():
    """The modules that each one imports, in a function or only for type checking too."""
    modules = {name_of(path): path for path in SOURCES}

    def module_of(parts):
        return ".".join(parts if ".".join(parts) in modules else parts[:-1])

    return {
        name: {module_of(parts) for parts in imports_of(path)} & modules.keys()
        for name, path in modules.items()
    }


def test_no_files_import_each_other():
    graph = import_graph()
    assert "plywise.engine.jit.codegen.compiler" in graph["plywise.engine.jit.cache"]
    graphlib.TopologicalSorter(graph).prepare()  # raises, naming the files of a circle


def test_what_the_protocols_share_imports_none_of_them():
    shared = "plywise.protocols.serving"
    used = {
        each for name, uses in import_graph().items() if name.startswith(shared) for each in uses
    }
    protocols = {name for name in used if name.startswith("plywise.protocols")}
    assert protocols
    assert [name for name in protocols if not name.startswith(shared)] == []


def test_no_two_classes_share_a_name():
    places = collections.defaultdict(list)
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(path.relative_to(ROOT).as_posix())
    assert places["Engine"] == ["engine/engine.py"]
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def jobs_in(statements):
    """All but imports and `__all__`: a definition by its name, anything else by its source."""
    for statement in statements:
        match statement:
            case ast.Import() | ast.ImportFrom() | ast.Assign(targets=[ast.Name("__all__")]):
                pass
            case ast.If(test=ast.Name("TYPE_CHECKING")):
                yield from jobs_in(statement.body + statement.orelse)
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign(targets=[ast.Name(name)]):
                yield name
            case _:
                yield ast.unparse(statement)


def test_no_job_hides_in_an_init_file():
    jobs = {}
    for folder in {path.parent for path in SOURCES}:
        module = ast.parse((folder / "__init__.py").read_bytes())
        assert ast.get_docstring(module), f"{folder} does not say what it is for"
        if found := list(jobs_in(module.body[1:])):
            jobs[folder.relative_to(ROOT).as_posix()] = found
    assert jobs == {PUBLIC_API: ["_LIGHTEST_FIRST", "__getattr__"]}  # its names, imported lazily


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert "Engine" in plywise.engine.__all__
    for name in plywise.engine.__all__:
        assert getattr(plywise.engine, name).__name__ == name
        assert f"`{name}" in manual


def test_the_wheel_holds_every_module_and_data_file(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    expected = {
        f"plywise/{p.relative_to(source).as_posix()}" for p in source.rglob("*") if p.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        source,
    ]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_manuals_example_runs(capsys):
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    exec(manual.split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out.count(" 1. ") == 3


def test_the_manuals_links_lead_somewhere():
    links = [
        (page, target)
        for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 50
    for page, target in links:
        assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_kind_of_envelope_is_documented():
    manual = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    source = "".join(path.read_text(encoding="utf-8") for path in SOURCES)
    kinds = re.findall(r'= Format\(\s*"([^"]+)"', source)
    assert len(kinds) >= 8
    assert [kind for kind in kinds if f"`{kind}`" not in manual] == []
