"""Orders, positions and fillers for each slot, and the random streams."""

import json
import math
from collections.abc import Sequence

from facerecall.design.people import Composite, Target
from facerecall.plumbing.files import sha256
from facerecall.settings.models import LineupSettings


def derive_seed(*parts: str | int) -> int:
    """A seed of its own for each combination, such as study seed, person, step and round."""
    return int(sha256(json.dumps(parts).encode())[:12], 16)


def orders(count: int) -> list[list[int]]:
    """Williams's design: each item is in each place, and follows each other, equally often."""
    first = [(place + 1) // 2 if place % 2 else -place // 2 % count for place in range(count)]
    square = [[(item + shift) % count for item in first] for shift in range(count)]
    return square + [row[::-1] for row in square] if count % 2 and count > 1 else square


def in_blocks(turn: int, count: int, *seed: str | int) -> int:
    """From 0. Each run of `count` turns has every number once, in an order of its own."""
    block, place = divmod(turn, count)
    return sorted(range(count), key=lambda each: derive_seed(*seed, block, each))[place]


def within_cell(turn: int, index: int, targets: int, cells: int, *, has_absent: bool) -> int:
    """For the target of that index. It is crossed with the order and with the familiar target."""
    # Absence changes every turn, so a level that did the same would go with it.
    step = turn // len(orders(targets)) if has_absent else turn
    return (index + step + turn // cycle(targets)) % cells


def cycle(targets: int) -> int:
    """How many turns cross every order with every familiar target."""
    return len(orders(targets)) * targets


def arrange_targets(
    turn: int, targets: Sequence[Target], lineups: Sequence[LineupSettings]
) -> tuple[tuple[Target, ...], int]:
    """In order for the participant who is that turn in their condition, and the familiar's place.

    With two targets, eight turns cross order, familiar target and filler set.
    """
    rows = orders(len(targets))
    block, row = divmod(turn, len(rows))
    famous = [index for index, target in enumerate(targets) if target.famous]
    familiar = famous[0] if famous else block % len(targets)
    order = [(familiar + item) % len(targets) for item in rows[row]]
    # With two targets the familiar one alternates by block, which already crosses it with order.
    arranged, phase = [], turn + block * (len(rows) > 2)
    for index in order:
        size = lineups[index].lineup_size
        before = _position(turn, 0, index, lineups[index], len(rows))
        after = (before + (turn // size + 2 * index + 2) % (size - 1)) % size + 1
        others = [(after + step) % size + 1 for step in range(size)]
        others = [place for place in others if place not in (before, after)] or [before]
        third = [others[turn // size % len(others)]] * (len(targets[index].fillers) > 2)
        update = {
            "swap_fillers": bool((turn + turn // 2 + turn // 4) % 2),
            "positions": (before, after, *third),
            "absent": lineups[index].target_absent and _is_absent(phase, index, targets),
        }
        arranged.append(targets[index].model_copy(update=update))
    return tuple(arranged), order.index(familiar)


def arrange_composites(
    slot: int,
    maker_slot: int,
    composites: Sequence[Composite],
    lineups: Sequence[LineupSettings],
) -> tuple[Composite, ...]:
    """For the judge in that slot. They must come in one order of targets for every judge."""
    rows = orders(len(composites))
    # Each participant starts elsewhere in the cycles, so that their remainders cancel out.
    turn = slot + maker_slot
    arranged, targets = [], [each.target for each in composites]
    phase = turn + slot // max(2, len(rows))
    for index in rows[turn % len(rows)]:
        target, lineup = composites[index].target, lineups[index]
        update = {
            "fillers": target.fillers[:1],
            "positions": (_position(slot, maker_slot, index, lineup, len(rows)),),
            "absent": lineup.target_absent and _is_absent(phase, index, targets),
        }
        target = target.model_copy(update=update)
        arranged.append(composites[index].model_copy(update={"target": target}))
    return tuple(arranged)


def _position(turn: int, start: int, index: int, lineup: LineupSettings, orders: int) -> int:
    # Of each two turns only one may hold the target, and it is those that must be even.
    size, count = lineup.lineup_size, turn // 2 if lineup.target_absent else turn
    # Cycles with a common factor would tie a position to an order, so these slip a step each lap.
    slip = count // size if math.gcd(size, orders) > 1 else 0
    return (start + count + slip + (3 if size % 3 else 1) * index) % size + 1


def _is_absent(phase: int, index: int, targets: Sequence[Target]) -> bool:
    """It alternates from turn to turn, and among the targets that share a condition."""
    levels = [target.levels for target in targets]
    return bool((phase + levels.index(levels[index]) + levels[:index].count(levels[index])) % 2)
