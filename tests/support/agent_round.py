"""Usage: agent_round.py FOLDER. One round of the certificate agent, on a node that has no daemon to reload.

The folder holds what the kubelet would mount, and the node's own files. It prints the agent's problems as JSON.
"""

import json
import os
import sys
from pathlib import Path

import certificate_agent
import kube
import libvirt_settings
import node
import pod
import trust
from identity import IDENTITIES

root = Path(sys.argv[1]).resolve()
pod.STATUS = root / "status"
pod.STATUS.touch()
pod.SNAPSHOT = kube.ACCOUNT = libvirt_settings.AUTHORITIES = trust.LOCKS = certificate_agent.PUBLIC = root
pod.settings().update(uid=os.getuid())
node.host_name = lambda: os.environ["NODE_NAME"]
node.address = node.migration_address = lambda: os.environ["NODE_IP"]
trust.IDENTITIES = [one._replace(directory=root / one.purpose) for one in IDENTITIES]
certificate_agent.RELOADS = dict.fromkeys(trust.IDENTITIES, lambda: None)
print(json.dumps(certificate_agent.tend_all()))
