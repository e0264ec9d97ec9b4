#!/bin/bash
# Usage: pause.sh SECONDS COMMAND... Sleeps, then becomes the command.
set -euo pipefail

# In the background, because bash would hold a signal back until a foreground command has ended.
sleep "$1" &
trap 'kill $!; exit 0' TERM
wait
exec "${@:2}"
