from policies.base.cache import per_revision
from policies.models import Member, Project
from policies.privacy.masker import Masker


@per_revision
def _usernames(project: Project) -> list[str]:
    return list(Member.objects.filter(project=project).values_list("user__username", flat=True))


def masker_for(project: Project, input: str, output: str, state: dict[str, str] | None = None) -> Masker:
    """A masker that knows the project's members and its allow-list."""
    return Masker(input, output, allow=project.privacy_allow, usernames=_usernames(project), state=state)
