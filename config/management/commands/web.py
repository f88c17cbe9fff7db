from typing import Any

from django.conf import settings

from config import commands
from config.serving import first_start
from config.serving.supervisor import supervise
from config.serving.web import listen, web_child
from policies.base.prompts import prompt


class Command(commands.ListeningCommand):
    help = "Migrates, then runs the web server alone."

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listener = listen(host, port)
        self.local_url(host, listener.getsockname()[1])
        first_start.migrate()
        welcome = first_start.set_up(first_project=True)
        self.stdout.write(prompt("config/welcome.txt", url=settings.LINK_BASE, welcome=welcome, data=settings.DATA_DIR))
        self.stdout.flush()
        supervise([web_child(listener)])
