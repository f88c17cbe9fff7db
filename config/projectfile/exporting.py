from typing import Any

import re2
import yaml

from agents.providers.models import Provider
from config.projectfile.sections import sections
from policies.api import ProjectSerializer
from policies.base.serializers import Secret
from policies.models import Project


def export(project: Project) -> str:
    """The project's configuration. Settings at their defaults are left out, and credentials become `${NAME}`."""
    context = {"project": project}
    document: dict[str, Any] = {"project": ProjectSerializer(context=context).exported(project)}
    for name, kind in sections().items():
        if rows := kind.Meta.model.objects.filter(project=project):
            document[name] = [
                _plain(kind(context=context).exported(row), [project.slug, name, getattr(row, "slug", "")])
                for row in rows
            ]
    if default := Provider.objects.filter(project=project).order_by("-is_default", "pk").first():
        document["project"]["default_provider"] = default.slug
        for provider in document["providers"]:
            provider.pop("is_default", None)
    document["project"] = _plain(document["project"], [])
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def _plain(value: Any, path: list[str]) -> Any:
    if isinstance(value, Secret):
        return "${" + re2.sub(r"^(\d)", r"_\1", re2.sub(r"\W+", "_", "_".join(filter(None, path)))).upper() + "}"
    if isinstance(value, dict):
        return {key: _plain(inner, [*path, key]) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner, [*path, str(at)]) for at, inner in enumerate(value)]
    return re2.sub(r"\$\{[A-Za-z_]\w*\}", lambda match: "$" + match[0], value) if isinstance(value, str) else value


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)
