from django.apps import AppConfig


class BridgeConfig(AppConfig):
    name = "bridge"

    def ready(self) -> None:
        import bridge.launching.needs
        import bridge.steering.needs
        import bridge.troubles.needs  # noqa: F401
