"""Settings. Each has a safe default; docs/operations.md lists the variables that change them."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs

from config import settings_for_files
from config.keys import stored_key

env = environ.Env()
BASE_DIR = Path(__file__).resolve().parent.parent

# Firstwatch
DATA_DIR = Path(env("FIRSTWATCH_DATA_DIR", default="") or platformdirs.user_data_dir("firstwatch")).resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
PUBLIC_URL = env("FIRSTWATCH_PUBLIC_URL", default="").rstrip("/")
LINK_BASE = PUBLIC_URL or "http://127.0.0.1:8000"
MAX_TRIGGERED_RUNS_PER_MINUTE = env.int("FIRSTWATCH_MAX_TRIGGERED_RUNS_PER_MINUTE", default=10)
MAX_BODY_BYTES = 16 * 2**20
OUTBOUND_NETWORKS = env.list("FIRSTWATCH_OUTBOUND_NETWORKS", default=[])
RUNS_PER_WORKER = env.int("FIRSTWATCH_RUNS_PER_WORKER", default=1000)
DEAD_MANS_SWITCH_URL = env("FIRSTWATCH_DEAD_MANS_SWITCH_URL", default="")
NER_MODEL = settings_for_files.NER_MODEL
WEB_PROCESSES = env.int("FIRSTWATCH_WEB_PROCESSES", default=1)

# Mail
MAIL_IS_SET_UP = bool(env("EMAIL_URL", default=""))
globals().update(env.email_url("EMAIL_URL") if MAIL_IS_SET_UP else {})
DEFAULT_FROM_EMAIL = env("FIRSTWATCH_FROM_EMAIL", default="firstwatch@localhost")
EMAIL_TIMEOUT = 15

# Database
DATABASES: dict[str, dict[str, Any]]
if env("DATABASE_URL", default=""):
    DATABASES = {"default": env.db() | {"CONN_HEALTH_CHECKS": True}}
    # A process that freezes inside a transaction must not keep its locks from the others.
    DATABASES["default"]["OPTIONS"] = {
        "options": "-c idle_in_transaction_session_timeout=15s",
        "connect_timeout": 5,
    } | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "firstwatch.sqlite3",
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
            },
        }
    }
DATABASES["default"]["CONN_MAX_AGE"] = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Django
INSTALLED_APPS = [
    "config",
    "runs",
    "agents",
    "approvals",
    "incidents",
    "policies",
    "unfold.apps.BasicAppConfig",
    "config.admin_app.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_q",
    "drf_spectacular",
    "guardian",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    "config.middleware.machine_routes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "config.middleware.DeclaredRoutesOnly",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "config.menu.navigation",
            ],
            "builtins": ["policies.base.tags", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic to run
TIME_ZONE = "UTC"
USE_I18N = False
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_BODY_BYTES
SILENCED_SYSTEM_CHECKS = [
    "admin.E013",  # an agent's editors are guardian's own rows, and the admin edits them like any other list
    "security.W005",  # HSTS for subdomains, and its preloading, are for the domain's owner to decide
    "security.W021",
]

# Security
DEBUG = False
SECRET_KEY = env("FIRSTWATCH_SECRET_KEY", default="") or stored_key(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    public = urlsplit(PUBLIC_URL)
    ALLOWED_HOSTS.append(public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc}"]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

# Signing in
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "guardian.backends.ObjectPermissionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}"}
    for name in ("MinimumLengthValidator", "CommonPasswordValidator", "UserAttributeSimilarityValidator")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "start"
ANONYMOUS_USER_NAME = None
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "config/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_ENABLE_ADMIN = False

# API
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["knox.auth.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "policies.base.api.explain",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "Firstwatch",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}

UNFOLD = {
    "SITE_TITLE": "Firstwatch",
    "SITE_HEADER": "Firstwatch",
    "SITE_ICON": "/static/firstwatch/mark.svg",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/firstwatch/mark.svg"}],
    "SHOW_HISTORY": False,
    "COLORS": {
        "primary": {
            str(shade): f"oklch({light}% {chroma} 275)"
            for shade, light, chroma in zip(
                (50, 100, 200, 300, 400, 500, 600, 700, 800, 900, 950),
                (97, 94, 88, 80, 72, 64, 52, 46, 40, 35, 26),
                (0.02, 0.03, 0.06, 0.10, 0.14, 0.18, 0.19, 0.19, 0.17, 0.13, 0.09),
                strict=True,
            )
        }
    },
}

# Each cluster runs one task that never ends, so nothing may time it out or deliver it again.
Q_CLUSTER = {
    "name": "firstwatch",
    **({"redis": env("FIRSTWATCH_REDIS_URL")} if env("FIRSTWATCH_REDIS_URL", default="") else {"orm": "default"}),
    "workers": 1,
    "timeout": 10**9 - 1,
    "retry": 10**9,
    "poll": 2,
    "guard_cycle": 2,
    "scheduler": False,
    "daemonize_workers": False,
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "policies.privacy.logs.Formatter", "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
