"""Copying definitions out of this package's source, with all that they need."""

import ast
import inspect
from collections.abc import Iterable, Sequence
from functools import cache
from types import ModuleType


@cache
def _statements(module: ModuleType) -> tuple[dict[str, str], dict[str, str]]:
    """By name, the source of a module's absolute imports, and that of its definitions."""
    source = inspect.getsource(module)
    lines = source.split("\n")
    imports: dict[str, str] = {}
    definitions = {}
    for node in ast.parse(source).body:
        match node:
            case ast.Import(names=aliases):
                imports |= {alias.name: f"import {alias.name}" for alias in aliases}
            case ast.ImportFrom(module=home, names=aliases, level=0):
                imports |= {alias.name: f"from {home} import" for alias in aliases}
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                first = min(part.lineno for part in [node, *node.decorator_list])
                definitions[name] = "\n".join(lines[first - 1 : node.end_lineno])
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                definitions[name] = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    return imports, definitions


def bundle(modules: Sequence[ModuleType], wanted: Iterable[str]) -> str:
    """The source of the wanted names. A later module's definition replaces an earlier one's."""
    imports: dict[str, str] = {}
    definitions: dict[str, str] = {}
    for module in modules:
        imports |= _statements(module)[0]
        definitions |= _statements(module)[1]
    needed = set()
    waiting = list(wanted)
    while waiting:
        name = waiting.pop()
        if name not in needed and name in definitions:
            nodes = ast.walk(ast.parse(definitions[name]))
            waiting += [node.id for node in nodes if isinstance(node, ast.Name)]
        needed.add(name)
    copied = [source for name, source in definitions.items() if name in needed]
    header = _import_lines({name: imports[name] for name in sorted(needed & set(imports))})
    return "\n\n\n".join([header, *copied])


def _import_lines(imports: dict[str, str]) -> str:
    plain = [line for line in imports.values() if line.startswith("import")]
    grouped = [
        f"{opening} {', '.join(name for name in imports if imports[name] == opening)}"
        for opening in sorted(set(imports.values()) - set(plain))
    ]
    return "\n".join([*plain, *grouped])
