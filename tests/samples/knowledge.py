from agents.memory.models import Memory

ROLES = {
    "Skill": ("viewer", "editor"),
    "Memory": ("viewer", "contributor"),
}


def fill(shop):
    project = shop.project
    shop.apply(skills=[{"slug": "pools", "description": "When connections run out.", "text": "# Pools\n\nCount them."}])
    Memory.objects.create(project=project, agent_slug="helper", symptoms="Errors", cause="Pool", confidence="likely")
