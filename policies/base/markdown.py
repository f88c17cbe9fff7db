"""Markdown from people and models, rendered so that it can neither run code nor send anything out."""

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# An image loads by itself, and a link's words can hide where it leads, so both stay as their source text.
_parser = MarkdownIt("js-default", {"breaks": True}).disable(["image", "link", "autolink", "reference"])
_TAGS = {"p", "br", "hr", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li"}
_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"}


def render(text: str) -> SafeString:
    return mark_safe(nh3.clean(_parser.render(text), tags=_TAGS, attributes={"ol": {"start"}}))
