from agents.providers.models import Provider
from policies.base.api import NamedViewSet
from policies.base.serializers import Group, SettingSerializer, renamed


class ProviderBudget(Group):
    class Meta:
        model = Provider
        fields = ["tokens", "hours"]
        extra_kwargs = renamed(tokens="budget_tokens", hours="budget_hours")


class Prices(Group):
    class Meta:
        model = Provider
        fields = ["input", "output"]
        extra_kwargs = renamed(input="input_price", output="output_price")


class ProviderSerializer(SettingSerializer):
    budget = ProviderBudget()
    prices = Prices()

    class Meta:
        model = Provider
        fields = [
            *["slug", "name", "kind", "base_url", "api_key", "headers", "is_default", "default_model"],
            *["context_window", "temperature", "max_reply_tokens", "reasoning", "prices", "budget"],
        ]
        section = "providers"


class ProviderViewSet(NamedViewSet):
    queryset = Provider.objects.all()
    serializer_class = ProviderSerializer


routes = [("providers", ProviderViewSet)]
