#!/usr/bin/env python
"""The `firstwatch` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.umask(0o077)  # the database is private, also in a data folder that others may list
    only_files = sys.argv[1:2] in (["analyze"], ["redact"])
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings_for_files" if only_files else "config.settings"
    execute_from_command_line()


if __name__ == "__main__":
    main()
