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


class Risk(models.TextChoices):
    NONE = "none"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


RUNS_WITHOUT_ASKING: dict[str, set[str]] = {
    Trust.AUTONOMOUS: {Risk.NONE, Risk.LOW},
    Trust.SUPERVISED: {Risk.NONE, Risk.LOW},
    Trust.MANUAL: {Risk.NONE},
}
