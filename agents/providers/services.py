from typing import Any

from agents.definition import model_of
from agents.gateway import probes
from agents.gateway.messages import ModelError
from agents.providers.models import Provider
from policies import outbound
from policies.base.errors import Conflict


def refresh_models(provider: Provider) -> list[str]:
    provider.models_served = _asked(probes.list_models(provider))
    Provider.objects.filter(pk=provider.pk).update(models_served=provider.models_served)
    return provider.models_served


def test(provider: Provider, model_name: str = "") -> str:
    model = model_of(provider, name=model_name)
    if not model.name:
        raise Conflict(f"Give the provider {provider} a default model first.")
    _asked(probes.try_tool_call(provider, model))
    return f"{provider} works: {model.name} called a tool and used its result."


def _asked(probe: Any) -> Any:
    try:
        return outbound.wait_for(probe)
    except ModelError as error:
        raise Conflict(str(error)) from None
