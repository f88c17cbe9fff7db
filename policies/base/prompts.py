from typing import Any

from django.template import Context, Engine


def prompt(name: str, **values: Any) -> str:
    """A text template, rendered without HTML escaping."""
    return Engine.get_default().get_template(name).render(Context(values, autoescape=False, use_tz=False)).strip()
