from django.db import models


class Level(models.TextChoices):
    BLOCK = "block"
    MASK = "mask"
    UNPROTECTED = "unprotected"


class PrivacyLevels(models.Model):
    privacy_input = models.CharField(
        "input", max_length=12, choices=Level, default=Level.MASK, help_text="Personal data in what goes to the model."
    )
    privacy_output = models.CharField(
        "output", max_length=12, choices=Level, default=Level.MASK, help_text="Personal data in what the model writes."
    )

    class Meta:
        abstract = True


class Masked(str):
    """Text that has been through the masker. The gateway masks every other string."""

    __slots__ = ()


class Blocked(Exception):
    """A privacy level stopped the run. The message names the kinds found, never the values."""
