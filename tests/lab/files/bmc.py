"""A machine's BMC: Redfish by sushy-tools, and IPMI 2.0 by pyghmi.

Usage: bmc.py FOLDER. It reads bmc.json there once and faults.json for each request, and adds to commands.jsonl.
"""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

import bcrypt
from pyghmi.ipmi import bmc
from sushy_tools import error
from sushy_tools.emulator import main as sushy
from sushy_tools.emulator.resources.systems import fakedriver
from werkzeug.serving import make_server

folder = Path(sys.argv[1])
settings = json.loads((folder / "bmc.json").read_text())
commands = folder / "commands.jsonl"
system_uuid = uuid.UUID(settings["uuid"])


def faults():
    return json.loads((folder / "faults.json").read_text())


def is_on():
    return not faults().get("claimsOff") and any(os.path.exists(path) for path in settings["powerSigns"])


def obey(protocol, command):
    """Like a real BMC, it answers before the power has changed. It returns whether it knows the command."""
    entry = json.dumps({"time": time.time() * 1000, "protocol": protocol, "command": command})
    with commands.open("a") as log:
        print(entry, file=log)
    if command not in settings["switches"]:
        return False
    threading.Thread(target=switch, args=(command, entry, time.monotonic())).start()
    return True


def switch(command, entry, asked):
    while time.monotonic() < asked + faults().get("lateSeconds", 0):
        time.sleep(0.1)
    if entry in commands.read_text():
        subprocess.run(settings["switches"][command], check=True)


class RedfishSystem(fakedriver.FakeDriver):
    def get_power_state(self, identity):
        return faults().get("redfishState", "On" if is_on() else "Off")

    def set_power_state(self, identity, state):
        if not obey("redfish", {"ForceOff": "off", "On": "on"}.get(state, state)):
            raise error.BadRequest(f"{state} is not supported")


def redfish(environ, start_response):
    if faults().get("silent"):
        threading.Event().wait()
    time.sleep(faults().get("slowSeconds", 0))
    return sushy.app(environ, start_response)


def serve_redfish():
    users = folder / "htpasswd"
    digest = bcrypt.hashpw(settings["password"].encode(), bcrypt.gensalt(4)).decode()
    users.write_text(f"{settings['username']}:{digest}\n")
    fakedriver.FakeDriver = RedfishSystem
    sushy.app.configure(
        extra_config={
            "SUSHY_EMULATOR_AUTH_FILE": str(users),
            "SUSHY_EMULATOR_STATE_DIR": str(folder),
            "SUSHY_EMULATOR_FAKE_DRIVER": True,
            "SUSHY_EMULATOR_FAKE_SYSTEMS": [{"uuid": str(system_uuid), "name": "system", "nics": []}],
        }
    )
    tls = (str(folder / "tls.crt"), str(folder / "tls.key"))
    server = make_server(settings["address"], settings["ports"]["redfish"], redfish, threaded=True, ssl_context=tls)
    threading.Thread(target=server.serve_forever, daemon=True).start()


class Ipmi(bmc.Bmc):
    def sessionless_data(self, data, sockaddr):
        if not faults().get("silent"):
            super().sessionless_data(data, sockaddr)

    def send_cipher_suites(self, *args):
        if not faults().get("listsNoCiphers"):
            super().send_cipher_suites(*args)

    def handle_raw_request(self, request, session):
        # Only the chassis' commands and Get System GUID, and not those with which ipmitool begins each session.
        if request["netfn"] == 0 or request["command"] == 0x37:
            time.sleep(faults().get("slowSeconds", 0))
        super().handle_raw_request(request, session)

    def get_system_guid(self):
        return system_uuid

    def get_power_state(self):
        return int(is_on())

    def control_chassis(self, request, session):
        command = ["off", "on", "cycle", "reset", "diag", "soft"][request["data"][0]]
        session.send_ipmi_response(code=0 if obey("ipmi", command) else 0xCC)


serve_redfish()
ipmi = Ipmi({settings["username"]: settings["password"]}, port=settings["ports"]["ipmi"], address=settings["address"])
(folder / "pid").write_text(str(os.getpid()))
ipmi.listen()
