"""An agent's changes as the server reads them."""

from rooms.members import workplaces
from rooms.models import Agent


def workplace(name):
    return workplaces.of(Agent.objects.get(name=name))


def changed(name):
    return [file.path for file in workplace(name).diff().files]
