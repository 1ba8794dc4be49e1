from django.apps import AppConfig


class RoomsConfig(AppConfig):
    name = "rooms"

    def ready(self) -> None:
        import rooms.needs.kinds
        import rooms.needs.standstills
        import rooms.needs.tasks
        import rooms.work.decisions
        import rooms.work.tasks.handover
        import rooms.work.tasks.reminding  # noqa: F401
