"""Orders, positions and fillers for each slot, and the random streams."""

import json
from collections.abc import Sequence

from facerecall.design.people import Composite, Judge, Participant, Photograph, Target
from facerecall.design.settings import FILLERS
from facerecall.files import sha256

LINEUP_SIZE = FILLERS + 1


def derive_seed(*parts: str | int) -> int:
    """A seed of its own for each combination, such as study seed, person, step and round."""
    return int(sha256(json.dumps(parts).encode())[:12], 16)


def orders(count: int) -> list[list[int]]:
    """Williams's design: each item is in each place, and follows each other, equally often."""
    first = [(place + 1) // 2 if place % 2 else -place // 2 % count for place in range(count)]
    square = [[(item + shift) % count for item in first] for shift in range(count)]
    return square + [row[::-1] for row in square] if count % 2 and count > 1 else square


def assign_participant(
    id: str, slot: int, targets: Sequence[Target], practice: Photograph | None
) -> Participant:
    """With two targets, eight slots cross order, familiar target and filler set."""
    rows = orders(len(targets))
    block, row = divmod(slot, len(rows))
    famous = [index for index, target in enumerate(targets) if target.famous]
    familiar = famous[0] if famous else block % len(targets)
    order = [(familiar + item) % len(targets) for item in rows[row]]
    swap_fillers = (slot + slot // 2 + slot // 4) % 2
    assigned = []
    for index in order:
        before = slot + 3 * index
        after = before + 1 + (slot // LINEUP_SIZE + 2 * index + 2) % FILLERS
        update = {
            "swap_fillers": bool(swap_fillers),
            "positions": (before % LINEUP_SIZE + 1, after % LINEUP_SIZE + 1),
        }
        assigned.append(targets[index].model_copy(update=update))
    return Participant(
        id=id,
        slot=slot,
        targets=tuple(assigned),
        familiar_index=order.index(familiar),
        practice=practice,
    )


def assign_judge(
    id: str, slot: int, participant: Participant, composites: Sequence[Composite]
) -> Judge:
    """`composites` must come in the same order of targets for every judge."""
    rows = orders(len(composites))
    # Each participant starts elsewhere in the cycles, so that their remainders cancel out.
    turn = slot + participant.slot
    assigned = []
    for index in rows[turn % len(rows)]:
        target = composites[index].target
        position = (turn + 3 * index) % LINEUP_SIZE + 1
        target = target.model_copy(update={"fillers": target.fillers[:1], "positions": (position,)})
        assigned.append(composites[index].model_copy(update={"target": target}))
    return Judge(id=id, slot=slot, participant=participant.id, composites=tuple(assigned))
