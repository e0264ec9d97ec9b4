"""Runs Tempest's compute tests, and prints a line of JSON for each result. Reads its plan as JSON from stdin.

Tempest's own runner deals out the classes beforehand, which leaves workers idle. Here a free worker takes the next.
"""

import json
import multiprocessing
import os
import re
import sys
import time
import unittest

import tempest.api.compute


def flatten(suite):
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from flatten(item)
        else:
            yield item


def name_of(test):
    return re.sub(r"\[.*\]|tempest\.api\.compute\.", "", test.id())


class Reporter(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.since = time.monotonic()

    def report(self, test, verdict, detail=""):
        now = time.monotonic()
        line = {"test": name_of(test), "verdict": verdict, "seconds": now - self.since, "detail": detail}
        self.since = now
        with output_lock:
            print(json.dumps(line), flush=True)

    def addSuccess(self, test):
        self.report(test, "passed")

    def addSkip(self, test, reason):
        self.report(test, "skipped", reason)

    def addError(self, test, err):
        self.report(test, "failed", self._exc_info_to_string(err, test))

    addFailure = addError


def run_class(name):
    unittest.TestSuite(classes[name]).run(Reporter())


plan = json.load(sys.stdin)
folder = os.path.dirname(tempest.api.compute.__file__)
loader = unittest.TestLoader()
known = list(flatten(loader.discover(folder, top_level_dir=os.path.normpath(f"{folder}/../../.."))))
if loader.errors:
    sys.exit("\n".join(loader.errors))
for pattern in plan["include"] + plan["exclude"]:
    if not any(re.search(pattern, name_of(test)) for test in known):
        sys.exit(f"Tempest has no test that matches {pattern}")

classes = {}
for pattern in plan["include"]:
    for test in known:
        name = name_of(test)
        wanted = re.search(pattern, name) and re.search(plan["only"], name)
        if wanted and not any(re.search(excluded, name) for excluded in plan["exclude"]):
            members = classes.setdefault(name.rpartition(".")[0], [])
            if test not in members:
                members.append(test)

output_lock = multiprocessing.Lock()
with multiprocessing.get_context("fork").Pool(plan["workers"]) as pool:
    pool.map(run_class, classes, chunksize=1)
