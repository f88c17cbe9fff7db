from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from policies.base.fields import SecretField, SecretMapField, TextListField
from policies.base.models import NamedSetting
from policies.outbound import validate_url
from policies.roles import Role

SMALLEST_WINDOW = 8000
BUDGET_HOURS = (1, 2, 3, 4, 6, 8, 12, 24)
USUAL_ADDRESS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "deepseek": "https://api.deepseek.com/v1",
    "kimi": "https://api.moonshot.ai/v1",
    "ollama": "http://127.0.0.1:11434/v1",
}


def validate_budget_hours(hours: int) -> None:
    if hours not in BUDGET_HOURS:
        raise ValidationError("A window is 1, 2, 3, 4, 6, 8, 12 or 24 hours.")


class ModelSettings(models.Model):
    """An agent's values fall back to its provider's. What neither sets is not sent."""

    temperature = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0), MaxValueValidator(2)])
    max_reply_tokens = models.PositiveIntegerField(
        "largest reply", null=True, blank=True, validators=[MinValueValidator(1)], help_text="In tokens."
    )
    reasoning = models.CharField(max_length=16, blank=True, help_text="The reasoning effort, such as low or high.")

    class Meta:
        abstract = True


class Provider(NamedSetting, ModelSettings):
    class Kind(models.TextChoices):
        OPENAI = "openai", "OpenAI"
        AZURE = "azure", "Azure OpenAI"
        ANTHROPIC = "anthropic"
        GEMINI = "gemini"
        DEEPSEEK = "deepseek", "DeepSeek"
        KIMI = "kimi"
        OLLAMA = "ollama"
        VLLM = "vllm", "vLLM"
        LLAMA_CPP = "llama_cpp", "llama.cpp"
        COMPATIBLE = "openai_compatible", "Other, compatible with OpenAI"

    class Api(models.TextChoices):
        CHAT = "chat", "Chat Completions"
        RESPONSES = "responses"

    read_role = Role.EDITOR

    kind = models.CharField(max_length=20, choices=Kind, default=Kind.COMPATIBLE)
    base_url = models.CharField(
        "address", max_length=500, blank=True, validators=[validate_url], help_text="Empty for the vendor's usual one."
    )
    api = models.CharField(
        "API",
        max_length=10,
        choices=Api,
        default=Api.CHAT,
        help_text="OpenAI's newer models reason with tools only by Responses.",
    )
    api_key = SecretField("API key", blank=True)
    headers: Any = SecretMapField("extra headers", blank=True, default=dict, help_text="One a line, as name: value.")
    is_default = models.BooleanField(
        "the project's default", default=False, help_text="For the built-in agents. If none is, the oldest serves."
    )
    default_model = models.CharField(max_length=255, blank=True)
    models_served = TextListField(editable=False)
    context_window = models.PositiveIntegerField(
        default=128_000, validators=[MinValueValidator(SMALLEST_WINDOW)], help_text="In tokens."
    )
    input_price = models.DecimalField(
        max_digits=10,
        decimal_places=4,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="For a million tokens.",
    )
    output_price = models.DecimalField(
        max_digits=10,
        decimal_places=4,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="For a million tokens.",
    )
    budget_tokens = models.PositiveBigIntegerField(
        "tokens", null=True, blank=True, default=20_000_000, help_text="Shared by all its agents. Empty for no limit."
    )
    budget_hours = models.PositiveSmallIntegerField("window in hours", default=1, validators=[validate_budget_hours])

    @property
    def address(self) -> str:
        return self.base_url or USUAL_ADDRESS.get(self.kind, "")

    def clean(self) -> None:
        super().clean()
        if not self.address:
            raise ValidationError({"base_url": "This kind of provider needs an address."})
        if not all(
            text.isascii() and text.isprintable() for text in (self.api_key, *self.headers, *self.headers.values())
        ):
            raise ValidationError("The API key and the headers must be plain ASCII, each on one line.")

    def save(self, **kwargs: Any) -> None:
        if self.is_default:
            Provider.objects.filter(project=self.project_id).exclude(pk=self.pk).update(is_default=False)
        super().save(**kwargs)
