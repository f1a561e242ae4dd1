"""Twelve shortcut steps at once, since the low twelve bits of a value decide their parities."""

from __future__ import annotations

JUMP = 12
LOW_BITS = 2**JUMP - 1


def jump_from(low: int) -> tuple[int, int, int, int]:
    """The steps take high·2^JUMP + low to high·factor + addend. Gives those two, the count of odd
    steps, and their parities with the first step's in the lowest bit."""
    parities = 0
    for step in range(JUMP):
        parities |= low % 2 << step
        low = (3 * low + 1) // 2 if low % 2 else low // 2
    odd_steps = f"{parities:b}".count("1")
    return 3**odd_steps, low, odd_steps, parities


JUMPS = [jump_from(low) for low in range(2**JUMP)]
