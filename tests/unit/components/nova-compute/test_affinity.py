import os
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

import affinity

GROUP, OTHER = "00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"


class ExpectedGroups(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        patch = mock.patch.object(affinity, "EXPECTED", Path(folder.name) / "groups")
        patch.start()
        self.addCleanup(patch.stop)

    def test_only_the_named_group_is_expected(self):
        self.assertFalse(affinity.is_expected(GROUP))
        affinity.expect(GROUP)
        self.assertEqual([affinity.is_expected(GROUP), affinity.is_expected(OTHER)], [True, False])

    def test_a_group_is_expected_for_a_while_and_can_be_again(self):
        affinity.expect(GROUP)
        past = time.time() - affinity.EXPECTED_SECONDS - 1
        os.utime(affinity.EXPECTED / GROUP, (past, past))
        self.assertFalse(affinity.is_expected(GROUP))
        affinity.expect(GROUP)
        self.assertTrue(affinity.is_expected(GROUP))

    def test_a_path_is_no_group(self):
        with self.assertRaises(ValueError):
            affinity.expect("../other")
