"""The node count that signs how the engine plays."""

from pathlib import Path

from support import run_plywise

RECORDED = Path(__file__).parents[1] / "bench.txt"


def test_bench_counts_the_recorded_nodes():
    *positions, total = run_plywise("bench").stdout.splitlines()
    nodes = sum(int(line.split()[0]) for line in positions)
    assert total.startswith(f"{nodes} nodes ") and total.endswith(" nps")
    advice = f"if play is meant to change, write {nodes} into tests/bench.txt and the commit"
    assert nodes == int(RECORDED.read_text()), advice
