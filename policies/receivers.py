import uuid
from typing import Any

from django.apps import apps
from django.db.models.signals import m2m_changed, post_delete, post_migrate, post_save, pre_save
from django.dispatch import receiver
from guardian.shortcuts import assign_perm

from policies.base.models import Grant, Setting
from policies.models import Member, Plan, Project, RoleGrant
from policies.roles import Role


@receiver(post_migrate, sender=apps.get_app_config("policies"))
def add_first_plans(**_: Any) -> None:
    if not Plan.objects.exists():
        Plan.objects.create(slug="starter", name="Starter", runs_per_month=10, dry_runs_per_month=20, metered=False)
        Plan.objects.create(slug="standard", name="Standard")
        Plan.objects.create(slug="enterprise", name="Enterprise")


@receiver(post_save, sender=Member)
def grant_role(instance: Member, **_: Any) -> None:
    members = Member.objects.filter(project=instance.project).exclude(pk=instance.pk)
    RoleGrant.objects.filter(content_object=instance.project).exclude(user__in=members.values("user")).delete()
    assign_perm(Role(instance.role).codename, instance.user, instance.project)


@receiver(post_delete, sender=Member)
def revoke_everything(instance: Member, **_: Any) -> None:
    RoleGrant.objects.filter(content_object=instance.project_id, user=instance.user_id).delete()
    kinds: list[Any] = Grant.__subclasses__()
    for grants in kinds:
        grants.objects.filter(content_object__project=instance.project_id, user=instance.user_id).delete()


@receiver(pre_save, sender=Project)
def revise_project(instance: Project, **_: Any) -> None:
    instance.revision = uuid.uuid4()


def revise(instance: Any, **_: Any) -> None:
    revision = uuid.uuid4()
    Project.objects.filter(pk=instance.project_id).update(revision=revision)
    if type(instance).project.is_cached(instance):
        instance.project.revision = revision


for model in apps.get_models():
    if issubclass(model, Setting):
        post_save.connect(revise, model)
        post_delete.connect(revise, model)
        for link in model._meta.many_to_many:
            m2m_changed.connect(revise, link.remote_field.through)
