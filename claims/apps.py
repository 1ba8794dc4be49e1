from django.apps import AppConfig


class ClaimsConfig(AppConfig):
    name = "claims"

    def ready(self) -> None:
        from claims import leases, moving, tasks
        from rooms.core import lifecycle

        lifecycle.work_ended.connect(leases.free_when_work_ends)
        lifecycle.task_let_go.connect(tasks.free_when_let_go)
        lifecycle.repository_moved.connect(moving.follow_the_repository)
        lifecycle.resumed.connect(leases.renew_when_resumed)
