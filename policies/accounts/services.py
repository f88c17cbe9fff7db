from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from policies import audit
from policies.access import Access
from policies.base.errors import Conflict
from policies.models import Member
from policies.roles import Role


def invitation_for(member: Member, inviter: User) -> str:
    """A link with which the person chooses a password. It works once, and for three days.

    Whoever holds it becomes that person, so it is made only for an account that nobody uses yet, and that can reach
    no further than the inviter can.
    """
    person, access = member.user, Access(inviter)
    if person.has_usable_password() or person.last_login:
        raise Conflict(f"{person} can sign in already. A superuser can set a new password.")
    projects = Member.objects.filter(user=person).values_list("project", flat=True)
    if (person.is_superuser and not inviter.is_superuser) or not all(access.has(Role.ADMIN, pk) for pk in projects):
        raise Conflict(f"{person} has rights beyond your projects, so only a superuser can invite them.")
    audit.record(member.project_id, inviter, "MEMBERSHIP_CHANGE", f"invitation for {person}")
    parts = [urlsafe_base64_encode(str(person.pk).encode()), default_token_generator.make_token(person)]
    return settings.LINK_BASE + reverse("invitation", args=parts)
