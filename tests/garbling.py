"""Seeded ways to spoil a sound message. `FUZZ=50 pytest tests/test_garbled.py` makes fifty times as many."""

import json
import os

ODD = (
    None, True, 0, -1, 1.5, 2**31, 2**53, 2**63, 10**30, 1e308, float("inf"), float("nan"),
    "", " ", "\n", "\0", "a\0b", "\ud800", "\x1b[2J", "\u202eé😀", "~nobody-here/x", "../x", "'; --", "{x}", "%s",
    "a" * 300, "http://[", "1", "/", [], [[]], [None], ["\ud800"], {}, {"": None}, {"a": {"b": 1}},
)  # fmt: skip


def rounds(usual):
    return range(usual * int(os.environ.get("FUZZ", 1)))


def garbled(value, chance, odd=ODD):
    """With one value swapped, or one key dropped or added, at any depth."""
    if not isinstance(value, dict | list) or not value or chance.random() < 0.08:
        return chance.choice(odd)
    copy, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (way := chance.random()) < 0.1:
        del copy[key]
    elif way < 0.15 and isinstance(value, dict):
        copy[chance.choice([each for each in odd if isinstance(each, str)])] = copy[key]
    else:
        copy[key] = garbled(copy[key], chance, odd)
    return copy


def torn(data, chance):
    """With a stretch of its bytes cut, doubled or overwritten."""
    start, end = sorted(chance.randrange(len(data) + 1) for _ in range(2))
    middle = chance.choice([b"", data[start:end] * 2, chance.randbytes(3), b"[" * 3000, b"9" * 5000])
    return data[:start] + middle + data[chance.choice([start, end]) :]


def spoiled(value, chance):
    return (
        torn(json.dumps(value).encode(), chance)
        if chance.random() < 0.15
        else json.dumps(garbled(value, chance)).encode()
    )
