"""Runs one unittest file and prints TAP: tap.py FILE [CLASS[.TEST]...]."""

import importlib
import sys
import unittest
from pathlib import Path


class TapResult(unittest.TestResult):
    """Prints a line for each test, and one more for each subtest that fails or is skipped."""

    lines = 0

    def say(self, status, test, directive="", detail=""):
        self.lines += 1
        name = " ".join(test.id().split()).replace("#", r"\#")
        print(f"{status} {self.lines} - {name}{directive}")
        for line in detail.splitlines():
            print("#", line)
        sys.stdout.flush()

    def addSuccess(self, test):
        self.say("ok", test)

    def addSkip(self, test, reason):
        self.say("ok", test, f" # SKIP {reason}")

    def addError(self, test, err):
        super().addError(test, err)
        self.say("not ok", test, detail=self.errors[-1][1])

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err:
            self.addError(subtest, err)


def main(file, *names):
    path = Path(file).resolve()
    sys.path.insert(0, str(path.parent))
    module = importlib.import_module(path.stem)
    loader = unittest.defaultTestLoader
    tests = (
        loader.loadTestsFromNames(names, module) if names else loader.loadTestsFromModule(module)
    )
    result = TapResult()
    tests.run(result)
    if not result.lines:
        print(f"Bail out! {file} holds no tests")
        return 1
    print(f"1..{result.lines}")
    return not result.wasSuccessful()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
