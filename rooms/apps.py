from django.apps import AppConfig


class RoomsConfig(AppConfig):
    name = "rooms"

    def ready(self) -> None:
        import rooms.needs.kinds
        import rooms.needs.standstills  # noqa: F401
        from rooms.core import lifecycle
        from rooms.work.tasks import handover

        lifecycle.left.connect(handover.reopen_when_owner_leaves)
        lifecycle.repository_moved.connect(handover.follow_the_repository)
