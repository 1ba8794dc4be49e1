"""Who is here, and whether they are listening."""

from collections import defaultdict

from django.db.models import Q
from django.template.loader import render_to_string

from meatproxy_site.board import presences
from meatproxy_site.board.extensions import AGENT_SLOTS, Context, slot
from meatproxy_site.board.view import View
from rooms import clock, names
from rooms.models import Agent

# Those seen most recently. A longer list is no overview.
SHOWN = 40


@slot("side", "board/agents.html", order=10)
def agents(view: View) -> Context:
    recent = Q(left_at=None) | Q(left_at__gt=clock.now() - clock.SILENCE)
    everyone = list(Agent.objects.filter(recent, room__in=view.rooms).select_related("room", "chat"))
    everyone.sort(key=lambda agent: (agent.is_live, agent.seen_at or clock.now()), reverse=True)
    shown = sorted(everyone[:SHOWN], key=lambda agent: (agent.room.key, not agent.is_member, agent.key))
    added: dict[int, dict[str, list[str]]] = {agent.pk: defaultdict(list) for agent in shown}
    for part in AGENT_SLOTS:
        contexts = part.fill(shown)
        for agent in shown:
            if agent.pk in contexts:
                context = {"view": view, "agent": agent, **contexts[agent.pk]}
                added[agent.pk][part.position].append(render_to_string(part.template, context))
    states = presences.of(shown)
    return {
        "rows": [{"agent": agent, "presence": states[agent.pk], **added[agent.pk]} for agent in shown],
        "listening": sum(agent.is_listening for agent in everyone),
        "more": len(everyone) - len(shown),
        "filtered": names.key_of(view.agent),
    }
