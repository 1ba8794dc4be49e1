"""The small project that the team works on. Its tests really run, and really fail before the fix."""

NAME = "ember-demo"
API_FILE, LIMITS_FILE, README_FILE = "ember/api.py", "ember/limits.py", "README.md"
API_TESTS_FILE = "tests/test_api.py"

AT_FIRST = {
    ".gitignore": "__pycache__/\n",
    "ember/__init__.py": "",
    "tests/__init__.py": "",
    README_FILE: "# Ember\n\nA search API.\n",
    "tests/test_limits.py": """\
import unittest

from ember.limits import Bucket


def served(bucket, now, requests):
    return [bucket.take(now) for _ in range(requests)].count(0)


class Limits(unittest.TestCase):
    def test_a_burst_is_cut_off(self):
        self.assertEqual(served(Bucket(0), 0, 30), 20)

    def test_an_idle_key_saves_nothing_up(self):
        self.assertEqual(served(Bucket(0), 3600, 500), 20)
""",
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

API_DRAFT = """\
from ember.limits import Bucket

buckets = {}


def search(key, now):
    wait = buckets.setdefault(key, Bucket(now)).take(now)
    return 200, {}
"""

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

API_TESTS = """\
import unittest
from unittest.mock import patch

from ember.api import search


@patch("ember.api.ENFORCE", True)
class Search(unittest.TestCase):
    def test_a_key_over_its_limit_is_told_when_to_retry(self):
        answers = [search("a", 0) for _ in range(21)]
        self.assertEqual(answers[-1], (429, {"Retry-After": "1"}))

    def test_keys_do_not_share_a_bucket(self):
        for _ in range(30):
            search("b", 0)
        self.assertEqual(search("c", 0), (200, {}))
"""

README = f"""\
{AT_FIRST[README_FILE]}
## Limits

A key may make 20 requests at once, and then one a second. Beyond that it gets 429, with `Retry-After`.
"""
