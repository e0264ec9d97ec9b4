"""Runs the pods' Python in a temporary directory that stands for the node."""

import resource
import tempfile
import unittest
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pod


class ScriptTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name)
        self.replace(
            pod, STATUS=self.write("status", ""), SNAPSHOT=self.root, LOCKS=self.root / "locks", log=mock.Mock()
        )
        self.write("settings.json", '{"waitSeconds": 0}')
        pod.settings.cache_clear()
        self.settings = pod.settings()

    def replace(self, module, **attributes):
        patch = mock.patch.multiple(module, **attributes)
        patch.start()
        self.addCleanup(patch.stop)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    @contextmanager
    def full_disk(self):
        """As on a full disk, a file can be made or emptied, and the kernel refuses to add a byte to it."""
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    def refuses(self, message):
        return self.assertRaisesRegex(pod.NotReady, message)
