#!/bin/bash
# Usage: health-check.sh INSTANCE. Runs its command, which is kept a word to a line so that no parser reinterprets it.
set -euo pipefail
mapfile -t command <"/pod/$1.command"
exec -- "${command[@]}"
