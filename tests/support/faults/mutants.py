"""Seeded damage to good input. PYTEST_FUZZ=50 makes fifty times as many mutants, for a longer hunt."""

import copy
import os
import random

EFFORT = int(os.environ.get("PYTEST_FUZZ", "1"))
WORDS = [
    "", " ", "\0", "\n", "\r\n", "\ud800", "\ufeff", "\u2028", "\u0301", "²", "٣", "é" * 300, "~", "~nobody-at-all/x",
    "/", "..", "@", "#", "*", "'", '"', "\\", "%s", "{0}", "[", "]", "{", "}", "=", ",", ".", "-1", "nan", "9" * 5000,
    "[" * 2000, "a/" * 1500, "x" * 5000,
]  # fmt: skip
VALUES = [
    *WORDS, None, True, 0, -1, 0.5, 1e308, 1e-320, float("nan"), float("inf"), 2**31, 2**63, -(2**63) - 1, 10**400,
    [], {}, [None], [[]], [{}], ["", ""], {"": None}, {"text": 1}, [{"type": "text", "text": "\ud800"}],
]  # fmt: skip


def of_documents(documents, count):
    """Copies of these JSON documents, each with one or two values replaced, removed or spliced."""
    dice = random.Random(9)
    for _ in range(count * EFFORT):
        holder = [copy.deepcopy(dice.choice(documents))]
        for _ in range(dice.choice((1, 1, 2))):
            parent, key = dice.choice(list(_places(holder)))
            if isinstance(parent[key], str) and dice.random() < 0.4:
                parent[key] = _spliced(parent[key], dice)
            elif parent is not holder and dice.random() < 0.1:
                del parent[key]
            else:
                parent[key] = copy.deepcopy(dice.choice(VALUES))
        yield holder[0]


def of_texts(texts, count):
    dice = random.Random(9)
    for _ in range(count * EFFORT):
        text = dice.choice(texts)
        for _ in range(dice.randint(1, 3)):
            text = _spliced(text, dice)
        yield text


def of_files(texts, count):
    return (text.encode(errors="surrogatepass") for text in of_texts(texts, count))


def _spliced(text, dice):
    start = dice.randint(0, len(text))
    return text[:start] + dice.choice(WORDS) + text[start + dice.choice((0, 0, 1, 5)) :]


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])
