"""How an app finds its parts.

An app is made of subjects: packages that use the same file names as the app itself (`models`, `admin`, `api`,
`urls`, `jobs`, `receivers`). Adding one of those files is all it takes to wire it in.
"""

import pkgutil
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from django.apps import AppConfig, apps


class LayerConfig(AppConfig):
    def modules(self, name: str) -> list[ModuleType]:
        root = Path(self.path)
        paths = [*root.glob(f"{name}.py"), *sorted(root.glob(f"*/{name}.py"))]
        return [import_module(".".join(path.relative_to(root.parent).with_suffix("").parts)) for path in paths]

    def import_models(self) -> None:
        super().import_models()
        self.modules("models")

    def ready(self) -> None:
        self.modules("receivers")


def discover(name: str) -> list[ModuleType]:
    """Every module called `name`, the lowest app's first."""
    layers = [app for app in apps.get_app_configs() if isinstance(app, LayerConfig)]
    return [module for layer in reversed(layers) for module in layer.modules(name)]


def collect(name: str, attribute: str) -> list[Any]:
    return [item for module in discover(name) for item in getattr(module, attribute, [])]


def plugins(package: str, attribute: str) -> list[Any]:
    """What each file of a plug-in package, such as the formats or the tools, calls `attribute`."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    modules = [import_module(f"{package}.{info.name}") for info in found]
    return [getattr(module, attribute) for module in modules if hasattr(module, attribute)]
