"""The web server: gunicorn, on a socket that the supervisor holds, so that a restart refuses no connection."""

import os
import signal
import socket
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from config.serving.lifeline import Lifeline
from config.serving.supervisor import Child

THREADS = 16


class _Server(BaseApplication):
    def __init__(self, listener: socket.socket, application: Any) -> None:
        self.listener, self.application = listener, application
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{os.dup(self.listener.fileno())}",
            "workers": settings.WEB_PROCESSES,
            "worker_class": "gthread",
            "threads": THREADS,
            "keepalive": 75,
            "graceful_timeout": 5,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self.application


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another with --host or --port.") from None
    # gunicorn sets this only later, and a connection made meanwhile would wait 40 ms for each body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def web_child(listener: socket.socket) -> Child:
    application = get_wsgi_application()
    get_resolver().reverse_dict  # noqa: B018  (loads every view before the fork, to be shared)

    def main(lifeline: Lifeline) -> None:
        lifeline.watch(lambda: os.kill(os.getpid(), signal.SIGTERM))
        _Server(listener, application).run()

    return Child("web server", main, beats=False)
