"""Draws the `dense` rows of a benchmark run as an SVG chart.

tools/dev bench --json run.json && python tools/generate/plot_bench.py run.json docs/performance.svg
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

OURS = "tfgraph_lite"
JOBS = ("scan", "index", "verify", "text_parse", "text_print")
WIDTH, LEFT, LONGEST_BAR, ROW = 720, 200, 380, 20
Times = dict[str, dict[str, float]]


def read_medians(path: Path) -> Times:
    times: Times = defaultdict(dict)
    for row in json.loads(path.read_text(encoding="utf-8"))["benchmarks"]:
        job, implementation, workload = row["run_name"].split("/")
        if workload == "dense" and row.get("aggregate_name") == "median":
            times[job][implementation] = row["cpu_time"]
    return times


def text(x: float, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}" {style}>{words}</text>'


def elements(times: Times) -> Iterator[str]:
    yield text(10, 22, "Time on a training graph of 65,000 nodes. Shorter is better; each job has its own scale.")
    y = 30
    for job in JOBS:
        y += ROW // 2
        yield text(10, y + 14, job, 'font-weight="bold"')
        for implementation, time in sorted(times[job].items(), key=lambda item: item[1]):
            length = LONGEST_BAR * time / max(times[job].values())
            colour = "#e8710a" if implementation == OURS else "#9aa0a6"
            ratio = "" if implementation == OURS else f" ({time / times[job][OURS]:.1f}x)"
            yield text(LEFT - 8, y + 14, implementation, 'text-anchor="end"')
            yield f'<rect x="{LEFT}" y="{y + 3}" width="{length:.1f}" height="{ROW - 6}" fill="{colour}"/>'
            yield text(LEFT + length + 6, y + 14, f"{time:.3g} ms{ratio}")
            y += ROW


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("chart", type=Path)
    args = parser.parse_args()
    times = read_medians(args.run)
    height = 40 + sum(ROW // 2 + ROW * len(times[job]) for job in JOBS)
    size = f'width="{WIDTH}" height="{height}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">']
    lines += [f'<rect {size} fill="white"/>', *elements(times), "</svg>\n"]
    args.chart.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
