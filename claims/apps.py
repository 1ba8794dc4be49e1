from django.apps import AppConfig


class ClaimsConfig(AppConfig):
    name = "claims"

    def ready(self) -> None:
        from claims import leases
        from rooms import lifecycle, pauses

        lifecycle.work_ended.connect(leases.free_when_work_ends)
        pauses.resumed.connect(leases.renew_when_resumed)
