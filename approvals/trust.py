from django.db import models


class Trust(models.TextChoices):
    MANUAL = "manual"
    SUPERVISED = "supervised"
    AUTONOMOUS = "autonomous"


class RunbookMode(models.TextChoices):
    SUGGEST = "suggest"
    BY_TRUST = "by_trust", "By trust"


class PipelineMode(models.TextChoices):
    ASK = "ask"
    AUTO_APPLY = "auto_apply", "Auto-apply"
