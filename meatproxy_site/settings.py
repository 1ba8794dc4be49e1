"""Django's settings. What a person may change is in `rooms.home.config`."""

from datetime import timedelta
from pathlib import Path

from django.utils.functional import lazy

from meatproxy_site.database import engines
from rooms.home import credentials
from rooms.home.config import config

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside this package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = False
# Read on first use, so that `--help` and `install --dry-run` need no home.
SECRET_KEY = lazy(credentials.read, str)(credentials.SECRET_KEY)
# `meatproxy_site.server.access` checks Host and Origin on every route and socket, port included.
ALLOWED_HOSTS = ["*"]

# Neither daphne nor mcp_server is listed. Only `serve` uses them, and each would add half a second to every command.
INSTALLED_APPS = [
    "meatproxy_site",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "rooms",
    "claims",
    "secrets_gate",
    "bridge",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "meatproxy_site.board.assets.ContentPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "meatproxy_site.urls"
TOOLS_PACKAGE = "meatproxy_site.mcp.tools"
ASGI_APPLICATION = "meatproxy_site.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES = {"default": engines.postgresql() if config().database_url else engines.sqlite()}
if config().database_url:
    DATABASES[engines.FORMER] = engines.sqlite()
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# A process feeds its own boards, so they stay live without Redis. "peers" carries signals between processes.
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
if config().redis_url:
    CHANNEL_LAYERS["peers"] = engines.redis()
USE_I18N = False
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_MAX_AGE = 0

# Browsers share cookies between the ports of a host, so ours must clash with no other local app, nor with a demo.
_COOKIE_SUFFIX = "shared" if config().public_url else config().port
SESSION_COOKIE_NAME = f"meatproxy_session_{_COOKIE_SUFFIX}"
CSRF_COOKIE_NAME = f"meatproxy_csrf_{_COOKIE_SUFFIX}"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = config().public_url.startswith("https:")
CSRF_TRUSTED_ORIGINS = [config().public_url] if config().public_url else []
SESSION_COOKIE_AGE = 90 * 86400
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CSRF_FAILURE_VIEW = "meatproxy_site.board.sign_in.stale_form"
LOGIN_URL = "signed-out"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# Wrong passwords are counted by account, since behind a proxy or a tunnel every visitor has the same address.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_CLIENT_IP_CALLABLE = "meatproxy_site.board.sign_in.no_address"
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_LOCKOUT_CALLABLE = "meatproxy_site.board.sign_in.locked_out"
# How long a sign-in link lasts, in seconds.
PASSWORD_RESET_TIMEOUT = 600

DJANGO_MCP_GLOBAL_SERVER_CONFIG = {"name": "meat-proxy", "stateless": True}
DJANGO_MCP_GET_SERVER_INSTRUCTIONS_TOOL = False
