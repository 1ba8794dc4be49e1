"""The small project that the pair works on. Its tests really run, and really fail before the fix."""

NAME = "ember-demo"
API_FILE, LIMITS_FILE, TESTS_FILE = "ember/api.py", "ember/limits.py", "tests/test_limits.py"

AT_FIRST = {
    ".gitignore": "__pycache__/\n",
    "ember/__init__.py": "",
    "tests/__init__.py": "",
    API_FILE: """\
def search(key, now):
    return 200, {}
""",
}

LIMITS = """\
import math

BURST, PER_SECOND = 20, 1


class Bucket:
    def __init__(self, now):
        self.tokens, self.at = BURST, now

    def take(self, now):
        self.tokens += (now - self.at) * PER_SECOND
        self.at = now
        if self.tokens < 1:
            return math.ceil((1 - self.tokens) / PER_SECOND)
        self.tokens -= 1
        return 0
"""
BUG = "self.tokens += (now - self.at) * PER_SECOND"
FIX = "self.tokens = min(BURST, self.tokens + (now - self.at) * PER_SECOND)"

API = """\
from ember.limits import Bucket

ENFORCE = True
buckets = {}


def search(key, now):
    wait = buckets.setdefault(key, Bucket(now)).take(now)
    if wait and ENFORCE:
        return 429, {"Retry-After": str(wait)}
    if wait:
        print(f"{key} is over its limit")
    return 200, {}
"""

TESTS = """\
import unittest

from ember.api import search


def served(key, now, requests):
    return [search(key, now)[0] for _ in range(requests)].count(200)


class Limits(unittest.TestCase):
    def test_a_burst_is_cut_off(self):
        self.assertEqual(served("a", 0, 30), 20)
        self.assertEqual(search("a", 0), (429, {"Retry-After": "1"}))

    def test_keys_do_not_share_a_bucket(self):
        served("b", 0, 30)
        self.assertEqual(served("c", 0, 1), 1)

    def test_an_idle_key_saves_nothing_up(self):
        served("d", 0, 1)
        self.assertEqual(served("d", 3600, 500), 20)
"""
