#!/bin/bash
# Usage: hypervisor.sh DIRECTORY. Prints as metrics what the certificate agent and nova's pod have left there.
set -euo pipefail
shopt -s nullglob
starts='' ends=''

for file in "$1"/openstack-compute.*.validity; do
  # The agent replaces a torn file at its next round, and the other certificate is still worth reporting.
  read -r purpose not_before not_after <"$file" && [[ "$purpose $not_before $not_after" =~ ^[a-z]+(\ [0-9]+){2}$ ]] || continue
  starts+="openstack_compute_certificate_start_timestamp_seconds{purpose=\"$purpose\"} $not_before"$'\n'
  ends+="openstack_compute_certificate_expiry_timestamp_seconds{purpose=\"$purpose\"} $not_after"$'\n'
done

echo "# HELP openstack_compute_certificate_start_timestamp_seconds When the certificate in use became valid."
echo "# TYPE openstack_compute_certificate_start_timestamp_seconds gauge"
printf %s "$starts"
echo "# HELP openstack_compute_certificate_expiry_timestamp_seconds When the certificate in use expires."
echo "# TYPE openstack_compute_certificate_expiry_timestamp_seconds gauge"
printf %s "$ends"

echo "# HELP openstack_compute_host_held A reason why the node keeps new servers off."
echo "# TYPE openstack_compute_host_held gauge"
held=$1/nova-compute/held
if [[ -e $held ]]; then
  sort -u "$held" | sed -En 's/^[a-z-]+$/openstack_compute_host_held{reason="&"} 1/p'
fi
