"""Reads a project file, and says where in it something is wrong."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import re2
import yaml

MAX_BYTES = 4 * 2**20
MAX_VALUES = 500_000  # with every alias written out
MAX_DEPTH = 32
Path = tuple[str | int, ...]
_VARIABLE = re2.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}")


class FileError(Exception):
    def __init__(self, problems: list[tuple[Path, str]]) -> None:
        super().__init__(problems)
        self.problems = problems

    def lines(self, document: "Document | None") -> list[str]:
        return [": ".join(filter(None, [_place(path, document), message])) for path, message in self.problems]


class Unset(str):
    """A value that names a variable which the environment does not have. The string is the variable's name."""


@dataclass(frozen=True)
class Document:
    data: Any
    root: yaml.Node

    def line_of(self, path: Path) -> int:
        node, line = self.root, self.root.start_mark.line
        for step in path:
            if isinstance(node, yaml.MappingNode):
                found = [(key, value) for key, value in node.value if key.value == step]
            else:
                found = [(item, item) for at, item in enumerate(node.value) if at == step]
            if not found:
                break
            line, node = found[0][0].start_mark.line, found[0][1]
        return line + 1


def _place(path: Path, document: Document | None) -> str:
    dotted = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
    return f"line {document.line_of(path)}, {dotted}" if document and path else dotted


def read(file: BinaryIO, environment: Any = os.environ) -> Document:
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise FileError([((), f"The file is larger than {MAX_BYTES // 2**20} MiB.")])
    try:
        root = yaml.compose(content, yaml.SafeLoader)
    except RecursionError:
        raise FileError([((), "The file is nested too deeply.")]) from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        said = f"line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else getattr(error, "reason", "")
        raise FileError([((), f"Not valid YAML: {said}.{_hint(mark.buffer) if mark else ''}")]) from None
    if not isinstance(root, yaml.MappingNode):
        raise FileError([((), "The file must be a mapping, with a “project” key.")])
    return Document(_plain(root, 0, iter(range(MAX_VALUES)), environment), root)


def _hint(text: str) -> str:
    """For the usual slips of pasting, which cannot be seen or which YAML words obscurely."""
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("```"):
            return f" Take out the Markdown fence on line {number}."
        if line.lstrip(" ").startswith("\t"):
            return f" Line {number} is indented with a tab: use spaces."
        if ":\xa0" in line or line.lstrip(" -").startswith("\xa0"):
            return f" Line {number} has a no-break space: use a plain one."
    return ""


def _plain(node: yaml.Node, depth: int, budget: Iterator[int], environment: Any) -> Any:
    """Scalars stay text, for each field to read in its own way: YAML would take `no` for false and `02:30` for 150."""
    if depth > MAX_DEPTH or next(budget, None) is None:
        raise FileError([((), "The file is nested too deeply, or its aliases make it too large.")])
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, depth + 1, budget, environment) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else _filled(node.value, environment)
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        inner = _plain(value, depth + 1, budget, environment)
        if key.tag.endswith(":merge") and isinstance(inner, dict):
            merged |= inner
        elif not isinstance(key, yaml.ScalarNode) or key.value in own:
            raise FileError([((), f"line {key.start_mark.line + 1}: this key is given twice, or is no plain name.")])
        else:
            own[key.value] = inner
    return merged | own


def _filled(text: str, environment: Any) -> str:
    """`${NAME}` reads the environment, and `$${NAME}` stands for itself."""
    for match in _VARIABLE.finditer(text):
        if not match[1] and match[2] not in environment:
            return Unset(match[2])
    return _VARIABLE.sub(lambda match: match[0][1:] if match[1] else environment[match[2]], text)
