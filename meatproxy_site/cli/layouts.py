"""How needs and messages look in a terminal."""

import os
import shlex
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

from meatproxy_site.cli import screen
from meatproxy_site.cli.screen import Line, Style

Data = dict[str, Any]

MARGIN = " " * 6
# Keeps an agent's words from passing for the lines around them.
BAR = "│ "
# Of a need's detail, beside the others. `meat-proxy needs` shows all of it.
DETAIL_IN_BRIEF = 2
# However many needs there are, the screen keeps this many rows for the news.
LEAST_NEWS = 3
ALL_NEEDS = "meat-proxy needs --all"
EVENTS = {"claim": "claimed", "release": "released"}


def needs(found: list[Data], room: str | None = None, elsewhere: int = 0) -> list[Line]:
    where = f" in #{room}" if elsewhere else ""
    lines: list[Line] = [_count(found, where) if found else [(f"Nothing needs you{where}.", Style.GOOD)]]
    lines += (line for each in found for line in [[], *need(each)])
    if elsewhere:
        lines += [[], [(f"{elsewhere} in other rooms: ", Style.URGENT), (ALL_NEEDS, Style.COMMAND)]]
    return lines


def need(found: Data, most_detail: int | None = None) -> list[Line]:
    first, *rest = screen.wrapped(found["text"], len(MARGIN + BAR)) or [""]
    detail = screen.wrapped(found["detail"], len(MARGIN + BAR))
    if most_detail is not None and len(detail) > most_detail:
        detail[most_detail:] = ["…"]
    commands = [(_command(each["argv"]), each["label"]) for each in found["commands"]]
    width = max((len(command) for command, label in commands if label), default=0)
    return [
        [_number(found), (first, Style.STRONG)],
        *_barred(rest, Style.STRONG),
        *_barred(detail),
        [MARGIN, (_whereabouts(found), Style.FAINT)],
        *(line for command, label in commands for line in _way(command, label, width)),
    ]


def _way(command: str, label: str, width: int) -> list[Line]:
    """A label may be an agent's words, so one that does not fit goes under a bar."""
    shown: Line = [MARGIN, (command.ljust(width), Style.COMMAND)]
    if len(screen.wrapped(label, len(MARGIN) + width + 3)) <= 1:
        return [[*shown, "   ", label]]
    return [shown, *_barred(screen.wrapped(label, len(MARGIN + BAR)))]


def _barred(lines: list[str], style: Style = Style.PLAIN) -> list[Line]:
    return [[MARGIN, (BAR, Style.FAINT), (line, style)] for line in lines]


def _count(found: list[Data], where: str = "") -> Line:
    return [(f"1 thing needs you{where}" if len(found) == 1 else f"{len(found)} things need you{where}", Style.URGENT)]


def _number(found: Data) -> screen.Piece:
    return f"{found['number']:>4}  ", Style.URGENT


def _whereabouts(found: Data) -> str:
    folder, home = found["folder"] or "", str(Path.home())
    if found["machine"]:
        folder = f"{found['machine']}:{folder}"
    elif folder.startswith(home + os.sep):
        folder = f"~{folder.removeprefix(home)}"
    room, pane = found["room"] and f"#{found['room']}", found["pane"] and f"tmux pane {found['pane']}"
    return " · ".join(filter(None, [f"for {found['age']}", room, folder, pane]))


def _command(argv: list[str]) -> str:
    """From inside the tmux that has the pane, there is no need to name its socket, and `attach` is refused."""
    match argv:
        case ["tmux", "-S", socket, "attach", "-t", pane] if os.environ.get("TMUX", "").startswith(f"{socket},"):
            return shlex.join(["tmux", "switch-client", "-t", pane])
    return shlex.join(argv)


def message(said: Data) -> list[Line]:
    """Whole, as `watch` shows it."""
    time: screen.Piece = (f"{_time(said['at'])} ", Style.FAINT)
    if said["kind"] in (*EVENTS, "notice"):
        return [screen.clipped([time, *_gist(said)])]
    marks = [said["kind"] if said["kind"] != "msg" else "", said["reply_to"] and f"re #{said['reply_to']}"]
    head = [time, *_route(said), ("  " + " · ".join(filter(None, [f"#{said['id']}", *marks])), Style.FAINT)]
    return [head, *_barred(screen.wrapped(said["text"], len(MARGIN + BAR)))]


def _route(said: Data) -> Line:
    sender: Line = [screen.name(said["sender"]), " (human)" * (said["human"] and said["sender"] != "human")]
    return [*sender, (" → ", Style.FAINT), screen.name(said["to"])] if said["to"] else sender


def _gist(said: Data) -> Line:
    text = " ".join(said["text"].split())
    if said["kind"] in EVENTS:
        return [(f"{said['sender']} {EVENTS[said['kind']]} {text}", Style.FAINT)]
    if said["kind"] == "notice":
        return [(f"to {said['to']}: {text}" if said["to"] else text, Style.FAINT)]
    return [*_route(said), ": ", (text, Style.GOOD if said["done"] else Style.PLAIN)]


def _time(stamp: str) -> str:
    moment = datetime.fromisoformat(stamp).astimezone()
    return f"{moment:%H:%M}" if moment.date() == datetime.now().astimezone().date() else f"{moment:%b %d %H:%M}"


def glance(seen: Data, looked_at: str) -> list[Line]:
    """On one screen. The needs come first, and shrink to a line each before the news does."""
    team = _team(seen)
    rows = screen.size().lines - len(team) - 2  # The shell's prompt takes the rest.
    top = _needs_within(seen["needs"], rows - 3 - min(len(seen["messages"]), LEAST_NEWS))
    return [*top, [], *_news(seen, looked_at, max(rows - len(top) - 3, LEAST_NEWS)), *team]


def _needs_within(found: list[Data], rows: int) -> list[Line]:
    if not found:
        return needs(found)
    whole = [_count(found), *(line for each in found for line in [[], *need(each, DETAIL_IN_BRIEF)])]
    if len(whole) <= rows:
        return whole
    shown = found[: max(rows - 2, 1)]
    more = f"{len(found) - len(shown)} more, and " if len(shown) < len(found) else ""
    return [
        _count(found),
        *(
            screen.clipped([_number(each), (f"{each['age']:>3} ", Style.FAINT), *_in_room(each), each["text"]])
            for each in shown
        ),
        [MARGIN, (ALL_NEEDS, Style.COMMAND), f" shows {more}what to do"],
    ]


def _in_room(found: Data) -> Line:
    return [(f"#{found['room']} ", Style.FAINT)] if found["room"] else []


def _news(seen: Data, looked_at: str, rows: int) -> list[Line]:
    since = f"since you last looked, at {_time(looked_at)}" if looked_at else "in the last day"
    if not (counts := seen["counts"]):
        return [[(f"Nothing new {since}.", Style.FAINT)]]
    shown = seen["messages"][-rows:]
    tally = ", ".join(f"{count:,} in #{room}" for room, count in counts.items())
    lines = [screen.clipped([(f"New {since}", Style.STRONG), (f"  {tally}", Style.FAINT)])]
    if earlier := sum(counts.values()) - len(shown):
        lines.append([(f"  … {earlier:,} earlier, on the board: ", Style.FAINT), ("meat-proxy open", Style.COMMAND)])
    for said in shown:
        room = _in_room(said) if len(counts) > 1 else []
        lines.append(screen.clipped([(f"  {_time(said['at'])} ", Style.FAINT), *room, *_gist(said)]))
    return lines


def _team(seen: Data) -> list[Line]:
    """Who is there now: a line for each room, or beyond a few rooms, one for all."""
    by_room = defaultdict(list)
    for agent in seen["agents"]:
        by_room[agent["room"]].append(f"{agent['name']} {agent['state']}")
    lines: list[Line] = [[(f"#{room}  ", Style.STRONG), " · ".join(agents)] for room, agents in by_room.items()]
    if len(lines) > LEAST_NEWS:
        lines = [
            [f"{len(seen['agents'])} agents in {len(by_room)} rooms: ", ("meat-proxy sessions --table", Style.COMMAND)]
        ]
    if seen["paused"]:
        lines.append([("Paused: ", Style.URGENT), ", ".join(seen["paused"])])
    return [[], *map(screen.clipped, lines)] if lines else []
