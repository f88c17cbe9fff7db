"""Mends an MCP tool's name and schema, since one that a provider dislikes fails the whole request."""

import hashlib
from typing import Any

import re2

MOST_DEPTH = 6
MOST_PARTS = 1000  # references can multiply a small schema without end
_TYPES = ("string", "number", "integer", "boolean", "array", "object")
_ANYTHING = {"anyOf": [{"type": name} for name in ("string", "number", "boolean", "object")]}
_NOT_IN_A_NAME = re2.compile(r"[^A-Za-z0-9_-]")


def name_for(slug: str, tool: str) -> str:
    """The same in every run, and different for any two tools."""
    whole = f"mcp_{slug}__{tool}"
    plain = _NOT_IN_A_NAME.sub("_", whole)
    if plain == whole and len(whole) <= 64 and whole.count("__") == 1 and "___" not in whole:
        return whole
    return f"{plain[:55]}_{hashlib.sha256(f'{slug} {tool}'.encode()).hexdigest()[:8]}"


def mended(schema: Any) -> dict[str, Any]:
    """In the few keywords that every provider takes: no references, and `items` for every array."""
    top = _Mender(schema).part(schema, 0)
    return {"type": "object", "properties": {}} | {key: top[key] for key in ("properties", "required") if key in top}


class _Mender:
    def __init__(self, root: Any) -> None:
        self.root, self.left = root, MOST_PARTS

    def part(self, node: Any, depth: int) -> dict[str, Any]:
        node = self._resolved(node, MOST_DEPTH)
        deeper = depth < MOST_DEPTH and self.left > 0
        kind = _type_of(node)
        part: dict[str, Any] = {"type": kind} if kind else {}
        if isinstance(node.get("description"), str):
            part["description"] = node["description"][:300]
        options = [one for one in _listed(node.get("anyOf") or node.get("oneOf")) if deeper and not kind][:8]
        if options:
            part["anyOf"] = [self.part(one, depth + 1) for one in options]
        choices = [node["const"]] if "const" in node else _listed(node.get("enum"))
        if choices and all(isinstance(one, str) for one in choices):
            part |= {"type": "string", "enum": choices}
        elif kind == "array":
            part["items"] = (deeper and self.part(node.get("items"), depth + 1)) or _ANYTHING
        elif kind == "object" and deeper and isinstance(node.get("properties"), dict):
            part["properties"] = {name: self.part(one, depth + 1) for name, one in node["properties"].items()}
            if required := [name for name in part["properties"] if name in _listed(node.get("required"))]:
                part["required"] = required
        return part

    def _resolved(self, node: Any, hops: int) -> dict[str, Any]:
        """With what it refers to merged in, and without the option of null."""
        self.left -= 1
        if not isinstance(node, dict) or not hops or self.left < 0:
            return {}
        node, bases = dict(node), _listed(node.get("allOf"))[:3]
        if isinstance(reference := node.pop("$ref", None), str) and reference.startswith("#"):
            target = self.root
            for key in reference.split("/")[1:]:
                target = target.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
            bases.append(target)
        for key in ("anyOf", "oneOf"):
            options = [one for one in _listed(node.pop(key, None)) if one != {"type": "null"}]
            if len(options) == 1:
                bases += options
            elif options:
                node[key] = options
        for base in (self._resolved(one, hops - 1) for one in bases):
            both = [one["properties"] for one in (base, node) if isinstance(one.get("properties"), dict)]
            required = _listed(base.get("required")) + _listed(node.get("required"))
            node = base | node | {"required": required} | ({"properties": both[0] | both[-1]} if both else {})
        return node


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _type_of(node: dict[str, Any]) -> str:
    named = [one for one in _listed(node.get("type")) or [node.get("type")] if one in _TYPES]
    return named[0] if named else "object" if "properties" in node else "array" if "items" in node else ""
