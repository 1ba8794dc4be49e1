from django.contrib import admin

from claims import leases
from claims.models import Claim, Copy, Denial, FormerClaim, Made, PendingClaim
from rooms import clock
from rooms.admin import Record, rule_action
from rooms.mail import lines


@admin.register(Claim)
class ClaimAdmin(Record):
    list_display = ("path", "agent", "agent__room", "time_left", "created_at")
    list_filter = ("agent__room",)
    list_select_related = ("agent__room",)
    search_fields = ("path", "agent__name")
    actions = ("free",)
    free = rule_action("Free, and tell the holder", leases.free_for_human, "Freed")

    @admin.display(ordering="expires_at")
    def time_left(self, claim: Claim) -> str:
        return clock.brief(claim.time_left)


@admin.register(PendingClaim)
class PendingClaimAdmin(Record):
    list_display = ("agent", "agent__room", "paths", "until")
    list_filter = ("agent__room",)
    list_select_related = ("agent__room",)
    search_fields = ("agent__name",)

    def paths(self, pending: PendingClaim) -> str:
        return lines.listed(str(place.path) for place in pending.wanted)


@admin.register(FormerClaim)
class FormerClaimAdmin(Record):
    list_display = ("__str__", "agent", "agent__room", "expires_at")
    list_filter = ("agent__room",)
    search_fields = ("agent__name",)


@admin.register(Denial)
class DenialAdmin(Record):
    list_display = ("path", "agent", "chat", "at")
    list_select_related = ("agent", "chat")
    list_filter = ("agent__room",)
    search_fields = ("path", "agent__name")


@admin.register(Made)
class MadeAdmin(Record):
    list_display = ("kind", "commit", "chat", "checkout", "at")
    list_select_related = ("chat",)
    list_filter = ("kind",)
    search_fields = ("commit", "checkout")


@admin.register(Copy)
class CopyAdmin(Record):
    list_display = ("id", "__str__", "holder_name", "source", "size", "kept_at", "lost_at")
    list_filter = ("source",)
    search_fields = ("holder_name",)
