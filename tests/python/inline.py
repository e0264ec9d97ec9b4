"""Runs the program in the working directory through the Automation API, which needs no language host."""

import runpy
import sys
from pathlib import Path

from pulumi import automation

verb, pack = sys.argv[1:]
stack = automation.select_stack(
    "test",
    project_name="hypervisors",
    program=lambda: runpy.run_path("__main__.py") and None,
    opts=automation.LocalWorkspaceOptions(work_dir="."),
)
grants = [str(path) for path in Path.cwd().glob("grants.test.json")]
options = {"policy_packs": [pack], "policy_pack_configs": grants, "on_output": print, "color": "never"}
if verb == "up":
    stack.up(**options)
else:
    stack.preview(expect_no_changes=True, **options)
