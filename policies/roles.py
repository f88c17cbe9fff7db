from django.db import models


class Role(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    VIEWER = 1
    CONTRIBUTOR = 2
    EDITOR = 3
    ADMIN = 4

    @property
    def codename(self) -> str:
        return f"role_{self.name.lower()}"
