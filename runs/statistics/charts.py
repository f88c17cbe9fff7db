"""Stacked bars, as numbers for an SVG template."""

from dataclasses import dataclass
from datetime import datetime

from runs.statistics.figures import Period

WIDTH, HEIGHT = 300, 70


@dataclass(frozen=True)
class Bar:
    x: float
    y: float
    width: float
    height: float
    series: str
    value: int
    start: datetime


@dataclass(frozen=True)
class Chart:
    title: str
    totals: dict[str, int]
    bars: list[Bar]


def chart(title: str, periods: list[Period], *series: str) -> Chart:
    scale = HEIGHT / (max(sum(getattr(period, name) for name in series) for period in periods) or 1)
    step, bars = WIDTH / len(periods), []
    for at, period in enumerate(periods):
        top = float(HEIGHT)
        for name in series:
            if value := getattr(period, name):
                top -= value * scale
                bars.append(
                    Bar(
                        round(at * step, 1),
                        round(top, 1),
                        round(step - 2, 1),
                        round(value * scale, 1),
                        name,
                        value,
                        period.start,
                    )
                )
    return Chart(title, {name: sum(getattr(period, name) for period in periods) for name in series}, bars)
