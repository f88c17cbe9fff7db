"""What every way of telling people is given."""

from dataclasses import dataclass, field

from django.db import models

from policies.severity import Severity


class Kind(models.TextChoices):
    PAGE = "page"  # a stage of a policy
    NOTE = "note"  # follows a page
    RESOLUTION = "resolution"  # follows a page
    MESSAGE = "message"  # from an agent's action, or about an approval
    DIGEST = "digest"
    TEST = "test"


FOLLOW_UPS = (Kind.NOTE, Kind.RESOLUTION)


class Undelivered(Exception):
    """Says why, without the channel's URL. Trying again cannot help one that is `final`."""

    def __init__(self, cause: str, *, final: bool = False) -> None:
        super().__init__(cause)
        self.final = final


@dataclass(frozen=True)
class Message:
    key: str  # the same at every attempt
    thread: str  # the same for all that is about one incident
    kind: str
    project: str
    title: str
    text: str
    link: str
    severity: int = Severity.MEDIUM
    incident: int | None = None
    items: list[dict[str, str]] = field(default_factory=list)  # a digest's lines, each with `title` and `link`
