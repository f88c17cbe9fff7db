"""What can be taken from an answer: the items of its list, and the lookups behind it."""

from dataclasses import dataclass
from typing import Any

import re2
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from policies.base.text import shorten
from runs.findings.citations import LABELS
from runs.models import Run, Step

MOST_ITEMS = 100
_parser = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
_CITED = re2.compile(rf" ?{LABELS}")


@dataclass(frozen=True)
class Item:
    title: str
    description: str


def items_in(answer: str) -> list[Item]:
    """The items of its lists or, if it has none, the rows of its tables. A nested list stays with its item."""
    lines, blocks = answer.split("\n"), SyntaxTreeNode(_parser.parse(answer)).children
    listed = [item for block in blocks if block.type.endswith("_list") for item in block.children]
    items = [Item(_words(item.children[:1]), "\n".join(lines[slice(*item.map)]).strip()) for item in listed if item.map]
    if not items:
        rows = [
            row for block in blocks if block.type == "table" for body in block.children[1:] for row in body.children
        ]
        items = [Item(_words(row.children[:2]), _words(row.children, " · ")) for row in rows]
    return [Item(shorten(item.title, 255), item.description) for item in items if item.title][:MOST_ITEMS]


def _words(nodes: list[SyntaxTreeNode], between: str = " ") -> str:
    texts = ("".join(_said(part) for part in node.walk()) for node in nodes)
    return " ".join(_CITED.sub("", between.join(texts)).split())


def _said(node: SyntaxTreeNode) -> str:
    return node.content if node.type in ("text", "code_inline") else " " * node.type.endswith("break")


def lookups_of(run: Run) -> list[dict[str, Any]]:
    results = run.steps.filter(kind=Step.Kind.RESULT).defer("text")
    return [
        {"name": step.name, "arguments": step.detail["arguments"], "label": step.label, "succeeded": bool(step.label)}
        for step in results
        if not step.detail.get("repeated")
    ]
