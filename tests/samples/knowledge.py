from agents.memory.models import Memory
from incidents.register.models import KINDS, Control, Framework
from runs.questions.models import Insight, Question

REGISTER = ["Framework", "Control", "Risk", "Evidence", "PolicyDocument", "RegulationText"]
ROLES = {
    "Skill": ("viewer", "editor"),
    "Memory": ("viewer", "contributor"),
    "Question": ("contributor", "contributor"),
    "Insight": ("contributor", "contributor"),
} | dict.fromkeys(REGISTER, ("contributor", "editor"))


def fill(shop):
    project = shop.project
    shop.apply(skills=[{"slug": "pools", "description": "When connections run out.", "text": "# Pools\n\nCount them."}])
    Memory.objects.create(project=project, agent_slug="helper", symptoms="Errors", cause="Pool", confidence="likely")
    framework = Framework.objects.create(project=project, slug="nis2")
    for model in KINDS.values():
        model.objects.create(project=project, title="Backups", **({"framework": framework} if model is Control else {}))
    asked = {"kind": "question", "purpose": "question:general", "subject": "What next?", "answer": "- Back up."}
    question = Question.objects.create(project=project, status="completed", agent_slug="question", **asked)
    Insight.objects.create(project=project, run=question, title="What next?", text=question.answer)
    shop.start()  # so that the latest run is one that a viewer may see
