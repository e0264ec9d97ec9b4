#!/bin/bash
# Usage: probe.sh started|ready. drain_agent.py keeps both files. What this prints shows in `kubectl describe pod`.
set -euo pipefail

if [[ ! -e /run/drain-agent/$1 ]]; then
  head -n 1 /termination-log
  exit 1
fi
