import atexit
import os
import shutil
import tempfile

os.environ["FIRSTWATCH_DATA_DIR"] = tempfile.mkdtemp(prefix="firstwatch-tests-")
atexit.register(shutil.rmtree, os.environ["FIRSTWATCH_DATA_DIR"], ignore_errors=True)

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would list the static files anew
