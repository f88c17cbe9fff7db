from agents.skills.models import Skill
from agents.tools.protocol import Arguments, Scope, Tool, ToolError
from policies.base import db
from policies.base.text import nearest


class LoadSkill(Arguments):
    skill: str


def offer(scope: Scope) -> list[Tool]:
    if not scope.definition.skills:
        return []
    listed = "".join(f"\n- {skill.slug}: {skill.description}" for skill in scope.definition.skills)
    description = f"The team's instructions for one kind of work. Load a skill when it is relevant, and use it:{listed}"
    return [
        Tool(
            "load_skill",
            description,
            LoadSkill,
            lambda _: "lookup:skills",
            load_skill,
            bounded=True,
            fresh=True,
            grounds=False,
        )
    ]


async def load_skill(scope: Scope, asked: LoadSkill) -> str:
    given = {skill.slug: skill.id for skill in scope.definition.skills}
    if asked.skill not in given:
        raise ToolError(f"There is no such skill. {nearest(asked.skill, given)}")
    skill = await db.read(Skill.objects.filter(project=scope.project, pk=given[asked.skill]).first)
    if skill is None:
        raise ToolError("The skill has been deleted. Go on without it.")
    return skill.text
