"""Lays out a small chart, as the attributes of an SVG."""

from typing import Any

from incidents.brief import words

WIDTH, HEIGHT, MARGIN = 200, 40, 2


def drawn(chart: dict[str, Any], onset: float) -> dict[str, Any]:
    times, values = chart["times"], chart["values"]
    low, high = min(0, *values), max(0, *values)

    def x(time: float) -> str:
        share = (time - times[0]) / (times[-1] - times[0] or 1)
        return f"{MARGIN + (WIDTH - 2 * MARGIN) * min(max(share, 0), 1):.1f}"

    def y(value: float) -> str:
        return f"{HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * (value - low) / (high - low or 1):.1f}"

    def path(points: list[tuple[float, float]]) -> str:
        if chart["bars"]:
            return "".join(f"M{x(time)} {y(0)}V{y(value)}" for time, value in points if value)
        return "".join(f"{'L' if at else 'M'}{x(time)} {y(value)}" for at, (time, value) in enumerate(points))

    points = list(zip(times, values, strict=True))
    split = sum(time < onset for time in times)
    return {
        "of": chart["of"].strip("`"),
        "bars": chart["bars"],
        "before": path(points[:split]),
        "after": path(points[split if chart["bars"] else max(split - 1, 0) :]),
        "onset": x(onset),
        "span": words.duration(times[-1] - times[0]),
        "peak": words.number(max(values)),
    }
