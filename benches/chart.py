"""The README's picture: one bar for each rival in each race."""

from __future__ import annotations

from html import escape

from harness import duration

WIDTH, LABELS, BARS, LINE = 720, 170, 440, 26
OURS = ("hooks-daemon", "qa-scan")


def draw(races: dict[str, dict[str, float]]) -> str:
    shapes, y = [], 8
    for title, times in races.items():
        y += LINE
        shapes.append(f'<text x="16" y="{y}" font-weight="bold">{escape(title)}</text>')
        for name, time in sorted(times.items(), key=lambda entry: entry[1]):
            y += LINE
            length = BARS * time / max(times.values())
            colour = "#1a7f37" if name in OURS else "#8c959f"
            shapes += [
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{LABELS}" y="{y - 14}" width="{length:.1f}" height="18" fill="{colour}"/>',
                f'<text x="{LABELS + length + 8:.1f}" y="{y}">{duration(time)}</text>',
            ]
        y += LINE // 2
    start = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 8}" viewBox="0 0 {WIDTH} {y + 8}"'
    start += ' font-family="sans-serif" font-size="14" fill="#1f2328">'
    return "\n".join([start, '<rect width="100%" height="100%" rx="6" fill="#f6f8fa"/>', *shapes, "</svg>\n"])
