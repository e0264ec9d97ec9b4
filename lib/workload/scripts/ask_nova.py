"""Usage: ask_nova.py QUESTION. Puts a question to the node's running nova-compute, and prints its reply as JSON.

The answer is null while no nova-compute runs. `until-quiet`, for a preStop hook, repeats `quiesce` until it is done.
"""

import json
import socket
import sys
from pathlib import Path
from typing import Any

# On the node, where libvirt's pod and the exporter can reach it too.
DIRECTORY = Path("/run/libvirt/nova-compute")
SOCKET = DIRECTORY / "questions.sock"
# A stuck nova must not use up a pod's grace period.
MOST_FAILURES = 3


def ask(question: str) -> Any:
    seconds = 15 if question in ("quiesce", "resume") else 60
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        try:
            connection.connect(str(SOCKET))
            connection.sendall(question.encode())
            return json.loads(connection.makefile().read())
        except (FileNotFoundError, ConnectionRefusedError):
            return {"answer": None}
        except (OSError, ValueError):
            return {"error": f"nova-compute has ended, or gave no answer in {seconds} s"}


def until_quiet() -> None:
    failures = 0
    while failures < MOST_FAILURES:
        reply = ask("quiesce")
        failures = failures + 1 if "error" in reply else 0
        if not failures and (reply["answer"] is None or reply["answer"]["quiet"]):
            return


if __name__ == "__main__":
    if sys.argv[1] == "until-quiet":
        until_quiet()
    else:
        print(json.dumps(ask(sys.argv[1])))
