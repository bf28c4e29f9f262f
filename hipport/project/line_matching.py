"""Which lines a port has kept, found in about linear time. difflib takes minutes on a large file of like lines.

The match is always valid, and is the best one for what a port does: lines changed in place, and a few blocks added or
taken out.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

Pair = tuple[int, int]


def kept_lines(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[Pair]:
    """The indices of equal lines, rising on both sides."""
    # Most changed lines are on one side only. Without them, the two sides are nearly the same.
    shared = set(old) & set(new)
    in_old, in_new = ([index for index, line in enumerate(side) if line in shared] for side in (old, new))
    for first, second in _anchored([old[index] for index in in_old], [new[index] for index in in_new]):
        yield in_old[first], in_new[second]


def _anchored(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[Pair]:
    """Lines that occur once on each side hold the match in place, so that a wrong guess does not spread."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(new) if new_counts[line] == old_counts[line] == 1}
    start = 0, 0
    for anchor in _longest_rising([(index, places[line]) for index, line in enumerate(old) if line in places]):
        yield from _walk(old, new, start, anchor)
        yield anchor
        start = anchor[0] + 1, anchor[1] + 1
    yield from _walk(old, new, start, (len(old), len(new)))


def _longest_rising(pairs: Sequence[Pair]) -> list[Pair]:
    """The most pairs whose second items rise as their first do."""
    ends: list[Pair] = []
    before: dict[Pair, Pair | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and (earlier := before[chain[-1]]):
        chain.append(earlier)
    return chain[::-1]


def _walk(old: Sequence[bytes], new: Sequence[bytes], start: Pair, end: Pair) -> Iterator[Pair]:
    while start[0] < end[0] and start[1] < end[1]:
        pair = start if old[start[0]] == new[start[1]] else _nearest_match(old, new, start, end)
        if pair is None:
            return
        yield pair
        start = pair[0] + 1, pair[1] + 1


def _nearest_match(old: Sequence[bytes], new: Sequence[bytes], start: Pair, end: Pair) -> Pair | None:
    """It looks no further than it then skips, which keeps the whole walk linear."""
    in_old: dict[bytes, int] = {}
    in_new: dict[bytes, int] = {}
    for first, second in zip(count(start[0]), count(start[1])):
        reached = []
        for side, seen, index, limit in ((old, in_old, first, end[0]), (new, in_new, second, end[1])):
            if index < limit:
                seen.setdefault(side[index], index)
                reached.append(side[index])
        if not reached:
            break
        if pairs := [(in_old[line], in_new[line]) for line in reached if line in in_old and line in in_new]:
            # Of two, the one that leaves the sides more alike in length.
            return min(pairs, key=lambda pair: abs((end[0] - pair[0]) - (end[1] - pair[1])))
    return None
