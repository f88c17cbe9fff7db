"""Imports a SKILL.md: YAML front matter with a name and a description, then Markdown."""

from typing import IO, Any

import yaml
from charset_normalizer import from_bytes
from django.core.exceptions import ValidationError
from django.utils.text import slugify

from agents.skills.models import LONGEST_SKILL, Skill
from policies import configuration
from policies.audit import Actor
from policies.base.errors import Conflict
from policies.base.text import storable
from policies.models import Project

MOST_BYTES = 4 * LONGEST_SKILL
LONGEST_FRONT_MATTER = 8192


def import_skill(project: Project, actor: Actor, file: IO[bytes], *, replace: bool = False) -> Skill:
    values = _read(file.read(MOST_BYTES + 1))
    slug = values.pop("slug")
    skill = Skill.objects.filter(project=project, slug=slug).first() or Skill(project=project, slug=slug)
    if skill.pk and not replace:
        raise Conflict(f"There is a skill called {slug} already. Choose to replace it, or rename the one in the file.")
    for name, value in values.items():
        setattr(skill, name, value)
    with configuration.changing(skill, actor):
        skill.full_clean()
        skill.save()
    return skill


def _read(raw: bytes) -> dict[str, str]:
    if len(raw) > MOST_BYTES:
        raise ValidationError(f"The file is larger than {MOST_BYTES // 1024} KiB.")
    decoded = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    lines = storable(str(decoded or "")).lstrip("\ufeff \r\n").splitlines()
    fences = [at for at, line in enumerate(lines) if line.rstrip() == "---"]
    if len(fences) < 2 or fences[0] != 0:
        raise ValidationError("A SKILL.md starts with a name and a description between two lines of ---.")
    front = _front_matter("\n".join(lines[1 : fences[1]]))
    name, description = front["name"].strip(), " ".join(front["description"].split())
    values = {"slug": slugify(name), "description": description, "text": "\n".join(lines[fences[1] + 1 :]).strip()}
    if not values["slug"]:
        raise ValidationError("The name needs a Latin letter or a digit, since the skill's slug is made from it.")
    if not values["text"]:
        raise ValidationError("There are no instructions below the front matter.")
    for key, said, limit in (
        ("name", name, 64),
        ("description", description, 1024),
        ("text", values["text"], LONGEST_SKILL),
    ):
        if len(said) > limit:
            raise ValidationError(f"The {key} has {len(said):,} characters, and may have {limit:,}.")
    return values | ({"name": name} if name != values["slug"] else {})


def _front_matter(text: str) -> dict[str, Any]:
    if len(text) > LONGEST_FRONT_MATTER:
        raise ValidationError(f"The front matter is longer than {LONGEST_FRONT_MATTER:,} characters.")
    try:
        front = yaml.load(text, yaml.BaseLoader)  # every value stays text
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        raise ValidationError(f"The front matter is not YAML{where}. Put a value with a colon in quotes.") from None
    front = {key.lower(): value for key, value in front.items()} if isinstance(front, dict) else {}
    for key in ("name", "description"):
        if not isinstance(front.get(key), str) or not front[key].strip():
            raise ValidationError(f"The front matter needs a {key}, as text.")
        front[key] = storable(front[key])
    return front
