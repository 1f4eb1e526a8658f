"""The further files that a user's Python and MJCF files refer to."""

import ast
import html
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec, resolve_name
from itertools import groupby
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
MODELS = (".onnx", ".npz")
_LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_INSTALLED = (PACKAGE, *(Path(folder).resolve() for folder in _LIBRARIES))

# MuJoCo reads XML that Python's parsers refuse, such as a comment with "--" in it.
MJCF_PATH = re.compile(rb"""\b(file\w*|(?:asset|mesh|texture)dir)\s*=\s*(["'])(.*?)\2""")
_MJCF_ELEMENT = re.compile(rb"<!--.*?-->|<(\w+)([^>]*)>", re.DOTALL)


def is_installed(path: Path) -> bool:
    return any(map(path.resolve().is_relative_to, _INSTALLED))


def home_of(module: str) -> Path | None:
    """The file or folder of a module's outermost package, if that is a user's own."""
    top = module.partition(".")[0]
    with suppress(ValueError):  # It was not made by an import.
        if top != "__main__" and (spec := find_spec(top)):
            file = [spec.origin] if spec.has_location and spec.origin else []
            own = (Path(home).absolute() for home in spec.submodule_search_locations or file)
            return next((home for home in own if not is_installed(home)), None)
    return None


def code_of(module: str) -> dict[str, Path]:
    """A user's module and all of the user's that it imports, now or later, with their files."""
    found: dict[str, Path] = {}
    pending, seen = [module], {""}
    while pending:
        if (name := pending.pop()) not in seen and (home := home_of(name)):
            seen.add(name)
            outer = name.rpartition(".")[0]
            inner = home.joinpath(*name.split(".")[1:])
            files = inner / "__init__.py", inner.with_name(f"{inner.name}.py") if outer else inner
            if file := next(filter(Path.is_file, files), None):
                found[name] = file
                pending += _imports(file, name if file == files[0] else outer)
            pending.append(outer)
    return found


def files_named_in(code: Path, *, absolute: bool = True) -> set[Path]:
    """What a Python file's strings name, from its folder, the one above or the working directory.

    A folder counts only where it is plainly part of a path, as in `HERE / "tables"`. Absolute
    paths count unless `absolute` is false.
    """
    found = set()
    for name, is_path in _strings(_parsed(code)):
        if ("." in name or is_path) and (absolute or not os.path.isabs(name)):
            for base in (code.parent, code.parent.parent, Path.cwd()):
                path = base / name
                with suppress(OSError, ValueError):  # Any text at all may come by here.
                    if path.is_file() or (is_path and path.is_dir() and _is_below(path, base)):
                        found.add(path)
    return {path for path in found if not is_installed(path)}


def assets_of(mjcf: Path) -> tuple[list[Path], list[Path]]:
    """A scene's MJCF files, itself included; and its meshes, textures and height fields."""
    scenes, folders, names = [mjcf], [mjcf.parent], []
    for scene in scenes:
        folders.append(scene.parent)
        for tag, attributes in _MJCF_ELEMENT.findall(scene.read_bytes()):
            for key, _, value in MJCF_PATH.findall(attributes):
                name = html.unescape(os.fsdecode(value))
                bases = mjcf.parent, scene.parent
                if key.endswith(b"dir"):
                    folders += [base / name for base in bases]
                elif tag in (b"include", b"model"):
                    for inner in filter(os.path.isfile, (base / name for base in bases)):
                        scenes += [] if any(map(inner.samefile, scenes)) else [inner]
                else:
                    names.append(name)
    assets = dict.fromkeys(folder / name for folder in folders for name in names)
    return scenes, list(filter(os.path.isfile, assets))


def _parsed(code: Path) -> ast.AST:
    try:
        return ast.parse(code.read_bytes())
    except (SyntaxError, ValueError):  # A compiled extension, or what nothing has imported yet.
        return ast.Pass()


def _imports(code: Path, package: str) -> Iterator[str]:
    """Each name that may be a module's."""
    for node in ast.walk(_parsed(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}" for alias in node.names)
                if node.names[0].name == "*" and module in sys.modules:
                    offered = getattr(sys.modules[module], "__all__", ())
                    yield from (f"{module}.{name}" for name in offered)


def _strings(node: ast.AST) -> Iterator[tuple[str, bool]]:
    """Each string, and whether it is part of a path. Neighbouring parts of one are joined."""
    if steps := _steps(node):
        for is_text, run in groupby(steps, lambda step: _text(step) is not None):
            if is_text:
                yield os.path.join("", *filter(None, map(_text, run))), True
            else:
                yield from (string for step in run for string in _strings(step))
    elif text := _text(node):
        yield text, False
    else:
        yield from (string for child in ast.iter_child_nodes(node) for string in _strings(child))


def _steps(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, ast.Div(), right):
            return [*(_steps(left) or [left]), right]
        case ast.Call(ast.Name("Path") | ast.Attribute(_, "Path" | "joinpath" | "join"), steps):
            return steps
    return []


def _text(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _is_below(path: Path, folder: Path) -> bool:
    return folder in Path(os.path.normpath(path)).parents
