SECRET_KEY = "unset"
INSTALLED_APPS: list[str] = []
