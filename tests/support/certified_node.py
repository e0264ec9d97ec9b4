"""The certificate agent with real keys, and openssl in the place of cert-manager."""

import base64
import json
import os
import subprocess
import time
from unittest import mock

import certificate_agent
import kube
import libvirt_settings
import node
import signing
import trust
from harness import ScriptTest
from identity import Identity
from pod import NotReady

DAY = 86400
NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"


class CertifiedNode(ScriptTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o027))
        (self.root / "locks").mkdir()
        self.enterContext(mock.patch.dict(os.environ, NODE_NAME="node1.example", NODE_IP="192.0.2.1"))
        self.settings.update(requestPrefix="agent", issuers={"certificateDuration": "720h"}, uid=os.getuid())
        self.replace(node, host_name=lambda: "node1", address=lambda: "::1", migration_address=lambda: "::1")
        self.replace(libvirt_settings, AUTHORITIES=self.root)
        self.replace(kube, call=self.call)
        self.replace(signing, log=mock.Mock())
        self.replace(certificate_agent, PUBLIC=self.root, older_nodes=mock.Mock())

        # What the cluster holds: its requests, and each issuer's CAs from the one that signs up to the root.
        self.requests, self.issuers = {}, {"root": [self.make_ca("root")]}
        # Called for each request that is not a pin.
        self.sign, self.reload = mock.Mock(), mock.Mock()
        self.name_issuers("root")
        self.join("pki")

    def join(self, directory, purpose="api", beside=()):
        """From now on the agent is that of the node whose certificate is in `directory`."""
        self.identity = Identity(purpose, self.root.resolve() / directory, ("server",))
        self.replace(certificate_agent, RELOADS={self.identity: self.reload})
        self.replace(trust, IDENTITIES=beside, LOCKS=self.root / "locks", confirmed=set(), log=mock.Mock())
        return self.identity

    def name_issuers(self, *names):
        """The first signs. One in a later generation is written as root@2."""
        named = [
            {"name": f"pin-{name}", "issuerRef": {"kind": "Issuer", "name": issuer}, "generation": int(generation or 1)}
            for name in names
            for issuer, _, generation in [name.partition("@")]
        ]
        self.write("api.json", json.dumps(named))

    def make_ca(self, name, options=""):
        self.openssl(f"req -x509 -days 3650 {NEW_KEY} -subj /CN=ca -keyout {name}.key -out {name}.pem {options}")
        return name

    def openssl(self, arguments, stdin=None):
        command = ["openssl", *arguments.split()]
        return subprocess.run(command, input=stdin, cwd=self.root, check=True, capture_output=True).stdout

    def call(self, method, _, resource, body=None):
        name = body["metadata"]["name"] if body else resource.partition("/")[2]
        if method == "POST":
            if name in self.requests:
                raise NotReady("already exists")
            if not name.startswith("pin-"):
                self.sign(name)
            self.requests[name] = {**body, "status": self.status_for(body["spec"])}
        elif method == "DELETE":
            if name.startswith("pin-") and "certificate" in self.requests.get(name, {}).get("status", {}):
                raise NotReady("a hypervisor may delete only its own requests")
            return self.requests.pop(name, None)
        elif name not in self.requests:
            raise NotReady("not found")
        return self.requests[name]

    def status_for(self, spec):
        """As cert-manager answers: the topmost CA alone, and the others after the leaf."""
        cas = self.issuers.get(spec["issuerRef"]["name"])
        if not cas:
            return {"conditions": [{"type": "Ready", "reason": "Failed", "message": "the issuer is broken"}]}
        # Which tells CAs of the same name apart.
        self.write("leaf.cnf", "authorityKeyIdentifier = keyid")
        signer = f"-CA {cas[0]}.pem -CAkey {cas[0]}.key -extfile leaf.cnf"
        leaf = self.openssl(f"x509 -req -days 30 {signer}", base64.b64decode(spec["request"]))
        *middle, top = ((self.root / f"{name}.pem").read_bytes() for name in cas)
        return {"certificate": base64.b64encode(b"".join([leaf, *middle])), "ca": base64.b64encode(top)}

    def clock_ahead(self, seconds):
        real = time.time
        return mock.patch("time.time", lambda: real() + seconds)

    def served(self, name):
        return self.identity.directory / f"{name}.pem"
