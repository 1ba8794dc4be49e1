from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    figure: str
    target: str
    holds: bool

    @classmethod
    def ratio(cls, measure, ours, theirs, unit, *, at_most=None, at_least=None):
        times = ours / theirs
        figure = f"{ours:,.1f} against {theirs:,.1f} {unit}: {times:.2f}x"
        if at_most:
            return cls(measure, figure, f"at most {at_most}x", times <= at_most)
        return cls(measure, figure, f"at least {at_least}x", times >= at_least)

    @classmethod
    def compared(cls, measure, ours, theirs, unit):
        """A ratio that has no target."""
        return cls.ratio(measure, ours, theirs, unit, at_least=0)._replace(target="none")

    @classmethod
    def under(cls, measure, value, limit, unit, digits=0):
        return cls(measure, f"{value:,.{digits}f} {unit}", f"under {limit:,} {unit}", value < limit)

    def __str__(self):
        return f"| {self.measure} | {self.figure} | {self.target} | {'yes' if self.holds else 'NO'} |"


HEAD = "| Measure | Result | Target | Holds |\n|---|---|---|---|"
