from incidents.notifications import stages
from policies.base import db
from policies.base.clock import every


@every(0.2)
async def advance_stages() -> bool:
    due = await db.read(stages.projects_due)
    for project_id in due:
        await db.write(stages.advance, project_id)
    return bool(due)
