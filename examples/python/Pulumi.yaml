# To run it, see docs/languages.md.
name: hypervisors
description: The hypervisors of an OpenStack-Helm cloud, from Python
runtime:
  name: python
  options:
    virtualenv: venv
