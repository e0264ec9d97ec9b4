#!/bin/bash
# For `go vet -vettool`. Go would first analyse each of 4,000 dependencies, which takes many minutes, only to learn such
# things as which of their functions wrap Printf. This runs all of vet's checks on our packages, and passes over theirs.
set -euo pipefail

unit=${!#}
[[ -f $unit && $(<"$unit") == *'"VetxOnly": true'* ]] || exec go tool vet "$@"
