from django.apps import AppConfig


class ClaimsConfig(AppConfig):
    name = "claims"

    def ready(self) -> None:
        from claims import leases, moving
        from rooms.core import lifecycle

        lifecycle.work_ended.connect(leases.free_when_work_ends)
        lifecycle.repository_moved.connect(moving.follow_the_repository)
        lifecycle.resumed.connect(leases.renew_when_resumed)
