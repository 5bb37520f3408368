"""Balanced orders, random blocks, and the random streams."""

import json

from facerecall.plumbing.files import sha256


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
