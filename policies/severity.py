from django.db import models


class Severity(models.IntegerChoices):
    """Sorts worst first."""

    CRITICAL = 1
    HIGH = 2
    MEDIUM = 3
    LOW = 4
    INFO = 5
