"""Configuration, cached until it changes."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar

T = TypeVar("T")


def per_revision(load: Callable[..., T]) -> Callable[..., T]:
    """Caches `load(project, *args)` for as long as the project's revision stands.

    Saving or deleting any `Setting` makes a new revision, in every process; `QuerySet.update` does not.
    """

    @lru_cache(maxsize=512)
    def cached(revision: Any, project: Any, *args: Any) -> T:
        return load(project, *args)

    @wraps(load)
    def current(project: Any, *args: Any) -> T:
        return cached(project.revision, project, *args)

    return current
