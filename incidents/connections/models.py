from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models

from incidents.connections import rules
from incidents.connections.kinds import OPERATIONS, WRITING, Kind
from policies.access import Access
from policies.base.fields import SecretField, SecretMapField, TextListField
from policies.base.models import NamedSetting
from policies.base.text import nearest
from policies.roles import Role

# What a verification vouches for, and what it leaves behind.
REACH = (
    *("kind", "url", "ca_certificate", "token", "username", "password", "headers"),
    *("access_key_id", "secret_access_key", "machine_credentials"),
)
STATE = ("verified_at", "by_hand", "problem", "tools")
ONLY_FOR = {
    "paths": Kind.HTTP,
    "namespaces": Kind.KUBERNETES,
    "read_only_tools": Kind.MCP,
    **dict.fromkeys(["access_key_id", "secret_access_key", "machine_credentials"], Kind.AWS),
}


class Connection(NamedSetting):
    class Status(models.TextChoices):
        PENDING = "pending", "Pending verification"
        ACTIVE = "active"
        SUSPENDED = "suspended"

    read_role = Role.EDITOR

    kind = models.CharField(max_length=12, choices=Kind)
    description = models.TextField(blank=True, max_length=1000, help_text="What it holds. Agents are shown this.")
    url = models.CharField(
        "address",
        max_length=500,
        blank=True,
        validators=[rules.validate_address],
        help_text="Such as http://prometheus:9090. Empty for AWS itself.",
    )
    ca_certificate = models.TextField(
        "CA certificate",
        blank=True,
        max_length=100_000,
        validators=[rules.validate_certificate],
        help_text="In PEM form, if a private authority signed the server's certificate.",
    )
    token = SecretField(
        blank=True,
        validators=[rules.validate_one_line],
        help_text="Sent as a Bearer token. For AWS, the session token of a temporary key.",
    )
    username = models.CharField(max_length=255, blank=True, help_text="For Basic authentication.")
    password = SecretField(blank=True)
    headers: Any = SecretMapField(
        "extra headers",
        blank=True,
        default=dict,
        validators=[rules.validate_headers],
        help_text="One a line, as name: value.",
    )

    operations = TextListField(help_text="What it may be asked to do.")
    paths = TextListField(validators=[rules.validate_paths], help_text="HTTP: these paths, and all below them.")
    namespaces = TextListField(help_text="Kubernetes: only these. Empty for all.")
    read_only_tools = TextListField(
        "read-only tools", help_text="MCP: the allowed tools that change nothing. Any other call waits for approval."
    )
    open_to_built_in = models.BooleanField(
        "open to the built-in agents", default=False, help_text="Root cause, Triage and their briefs may then read it."
    )

    region = models.CharField(
        max_length=40,
        default="us-east-1",
        validators=[rules.validate_region],
        help_text="For verification and the built-in agents. A custom agent names its own.",
    )
    access_key_id = SecretField("access key ID", blank=True, validators=[rules.validate_one_line])
    secret_access_key = SecretField(blank=True)
    machine_credentials = models.BooleanField(
        "use this machine's credentials", default=False, help_text="Only a superuser may allow this."
    )

    suspended = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING, editable=False)
    verified_at = models.DateTimeField(null=True, editable=False)
    by_hand = models.BooleanField("activated by hand", default=False, editable=False)
    problem = models.TextField(editable=False, help_text="Why the latest verification failed, if it did.")
    tools = models.JSONField(default=dict, editable=False, help_text="What an MCP server offered when verified.")

    def save(self, **kwargs: Any) -> None:
        if "update_fields" not in kwargs and (stored := Connection.objects.filter(pk=self.pk).first()):
            vouched = stored if self.reaches_as(stored) else Connection()
            for name in STATE:
                setattr(self, name, getattr(vouched, name))
        unsuspended = self.Status.ACTIVE if self.verified_at or self.by_hand else self.Status.PENDING
        self.status = self.Status.SUSPENDED if self.suspended else unsuspended
        super().save(**kwargs)

    def reaches_as(self, other: "Connection") -> bool:
        return all(getattr(self, name) == getattr(other, name) for name in REACH)

    def clean(self) -> None:
        super().clean()
        if wrong := next(((name, why) for name, why in self._faults() if why), None):
            raise ValidationError(dict([wrong]))

    def _faults(self) -> Any:
        aws = self.kind == Kind.AWS
        for name, kind in ONLY_FOR.items():
            yield name, getattr(self, name) and self.kind != kind and f"This is only for the kind {kind}."
        yield "url", not self.url and not aws and "This kind of connection needs an address."
        yield "paths", self.kind == Kind.HTTP and not self.paths and "List at least one path. / allows them all."
        yield "token", self.token and self.username and "Give a token or a username, not both."
        yield "username", ":" in self.username and "A username cannot hold a colon."
        if aws and self.machine_credentials:
            yield "access_key_id", self.access_key_id and "Give a key or use the machine's credentials, not both."
        elif aws:
            for name in ("access_key_id", "secret_access_key"):
                yield name, not getattr(self, name) and "An AWS connection needs its own access key."
        possible = OPERATIONS.get(self.kind, self.operations)
        for name, known in (("operations", possible), ("read_only_tools", self.operations)):
            for one in getattr(self, name):
                yield name, one not in known and f"“{one[:80]}” cannot be allowed here. {nearest(one, known)}"

    def check_change(self, before: dict[str, Any], after: dict[str, Any], access: Access | None) -> None:
        # Whoever sets the address is sent the machine's signed requests.
        touched = any(after[name] != before.get(name) for name in REACH)
        if self.machine_credentials and touched and access and not access.user.is_superuser:
            raise PermissionDenied("Only a superuser may say where this machine's own credentials are used.")

    def allows(self, operation: str) -> bool:
        if self.kind == Kind.AWS and operation in OPERATIONS[Kind.AWS]:
            return bool({operation, f"{operation.partition(':')[0]}:*"} & set(self.operations))
        return operation in self.operations

    def why_inactive(self) -> str:
        if self.status == self.Status.ACTIVE:
            return ""
        return f"The connection {self.slug} is {self.get_status_display().lower()}."

    def why_unusable(self, *, awaited: bool = False) -> str:
        """Why an agent cannot be given it, if it cannot. The status of an `awaited` one is left for later."""
        if not awaited and not (self.verified_at and self.status == self.Status.ACTIVE):
            return self.why_inactive() or f"The connection {self.slug} was activated by hand. Verify it first."
        if not self.operations:
            return f"The connection {self.slug} allows no operation."
        if self.kind == Kind.HTTP and (writing := [name for name in self.operations if name in WRITING]):
            return f"The connection {self.slug} can write ({', '.join(writing)}), so only a runbook may use it."
        return ""

    def why_not_with(self, regions: Any) -> str:
        """What is wrong with an agent's entry for it in `regions`, which is None if the agent has none."""
        if self.kind != Kind.AWS:
            return "" if regions is None else f"{self.slug} is not an AWS connection, and has no regions."
        if not isinstance(regions, dict) or "default" not in regions or set(regions) - {"default", "allowed"}:
            return f'Name a default region, as {{"{self.slug}": {{"default": "eu-west-1", "allowed": ["eu-west-1"]}}}}.'
        allowed = regions.get("allowed", [])
        if not isinstance(allowed, list) or not all(map(rules.is_region, [regions["default"], *allowed])):
            return f"The regions of {self.slug} must be names such as eu-west-1, with the allowed ones in a list."
        if allowed and regions["default"] not in allowed:
            return f"The default region of {self.slug} is not among its allowed ones."
        return ""
