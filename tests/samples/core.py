ROLES = {
    "Project": ("viewer", "admin"),
    "Member": ("admin", "admin"),
    "ServiceAccount": ("admin", "admin"),
    "AuditEntry": ("admin", "admin"),
    "Policy": ("viewer", "editor"),
    "Source": ("viewer", "admin"),
    "Alert": ("viewer", "contributor"),
    "Incident": ("viewer", "contributor"),
    "Task": ("viewer", "contributor"),
    "Provider": ("editor", "admin"),
    "Agent": ("viewer", "editor"),
    "Trigger": ("viewer", "editor"),
    "Usage": ("viewer", "admin"),
    "Run": ("viewer", "contributor"),
}


def fill(shop):
    shop.apply(
        providers=[{"slug": "main", "kind": "ollama", "base_url": "http://127.0.0.1:9/v1", "default_model": "any"}],
        service_accounts=[{"slug": "shared", "grants": ["source:prom"]}],
    )
    shop.agent(triggers=[{"when": "incident_created", "policy": "everything"}])
    incident = shop.alert()
    shop.start(incident=incident)
    shop.api("post", "tasks/", {"title": "Raise the pool size", "incident": incident.pk})
