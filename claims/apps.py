from django.apps import AppConfig


class ClaimsConfig(AppConfig):
    name = "claims"

    def ready(self) -> None:
        from claims import leases
        from rooms import lifecycle

        lifecycle.work_ended.connect(leases.free_when_work_ends)
        lifecycle.resumed.connect(leases.renew_when_resumed)
