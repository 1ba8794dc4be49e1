# How a refusal is known in an answer or a log.
REFUSED = "Refused: "


class Refused(Exception):
    """A request that will not be carried out. The text says what is in the way and what to do next."""

    def __str__(self) -> str:
        return REFUSED + self.reason

    @property
    def reason(self) -> str:
        return str(self.args[0])
