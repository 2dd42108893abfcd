"""The strongly connected components of a graph of players."""

import collections
from collections.abc import Iterable


def linked_both_ways(names: Iterable[str], links: list[tuple[str, str]]) -> list[list[str]]:
    """By Kosaraju's two walks."""
    forward, backward = collections.defaultdict(list), collections.defaultdict(list)
    for start, end in links:
        forward[start].append(end)
        backward[end].append(start)
    finished = [name for tree in _walks(names, forward) for name in tree]
    return _walks(reversed(finished), backward)


def _walks(roots: Iterable[str], neighbours: dict[str, list[str]]) -> list[list[str]]:
    """For each root not yet reached, the names that it reaches, in the order of their finishing."""
    trees, seen = [], set[str]()
    for root in roots:
        if root not in seen:
            seen.add(root)
            tree, path = [], [root]
            while path:
                if not neighbours[path[-1]]:
                    tree.append(path.pop())
                elif (name := neighbours[path[-1]].pop()) not in seen:
                    seen.add(name)
                    path.append(name)
            trees.append(tree)
    return trees
