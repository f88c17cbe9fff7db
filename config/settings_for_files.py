"""All that `analyze` and `redact` need. They start sooner without the apps, and make no data folder."""

import os

INSTALLED_APPS = ["config"]
NER_MODEL = os.environ.get("FIRSTWATCH_NER_MODEL", "")
USE_I18N = False
