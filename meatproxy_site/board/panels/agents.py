"""Who is here, and whether they are listening."""

from collections import defaultdict

from django.db.models import Case, Count, Q, When
from django.template.loader import render_to_string

from meatproxy_site.board.extensions import AGENT_SLOTS, Context, slot
from meatproxy_site.board.view import View
from rooms import clock
from rooms.members import names
from rooms.models import Agent
from rooms.work import work_list

# A longer list is no overview. In brief, as many as fit beside the transcript.
SHOWN, SHOWN_IN_BRIEF = 100, 8


@slot("side", "board/agents.html", order=10)
def agents(view: View) -> Context:
    recent = Q(left_at=None) | Q(left_at__gt=clock.now() - clock.SILENCE) | work_list.ended_in_view()
    everyone = Agent.objects.filter(recent, room__in=view.rooms)
    brief = view.is_brief("agents")
    # Not by their last call, or a busy team's rows would keep changing.
    since = clock.now() - clock.SILENCE
    live = Q(left_at=None) & (Q(seen_at__gt=since) | Q(chat__hooked_at__gt=since))
    live_first = everyone.order_by(Case(When(live, then=0), default=1), "-pk")
    found = list(live_first.select_related("room", "chat")[: SHOWN_IN_BRIEF if brief else SHOWN])
    counts = {"all": len(found), "listening": sum(agent.is_listening for agent in found)}
    if len(found) in (SHOWN_IN_BRIEF, SHOWN):
        counts = everyone.aggregate(all=Count("pk"), listening=Count("pk", filter=Q(listening_until__gt=clock.now())))
    shown = sorted(found, key=lambda agent: (agent.room.key, not agent.is_member, agent.key))
    added: dict[int, dict[str, list[str]]] = {agent.pk: defaultdict(list) for agent in shown}
    for part in AGENT_SLOTS:
        contexts = part.fill(shown)
        for agent in shown:
            if agent.pk in contexts:
                context = {"view": view, "agent": agent, **contexts[agent.pk]}
                added[agent.pk][part.position].append(render_to_string(part.template, context))
    return {
        "rows": [{"agent": agent, "presence": view.presence_of(agent), **added[agent.pk]} for agent in shown],
        "listening": counts["listening"],
        "more": counts["all"] - len(shown),
        "brief": brief,
        "filtered": names.key_of(view.agent),
    }
