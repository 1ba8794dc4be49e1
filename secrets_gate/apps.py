from django.apps import AppConfig


class SecretsGateConfig(AppConfig):
    name = "secrets_gate"
    verbose_name = "Secret gate"

    def ready(self) -> None:
        import secrets_gate.needs  # noqa: F401
