#!/bin/bash
# Makes the cluster's CA in /pki, and for each identity a certificate, a key and a kubeconfig.
set -euo pipefail
mkdir /pki /root/.kube
cd /pki

certificate() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 "$@"; }

identity() {
  local name=$1 subject=$2 alt_names=$3
  certificate -CA ca.crt -CAkey ca.key -subj "$subject" -keyout "$name.key" -out "$name.crt" \
    -addext basicConstraints=CA:FALSE -addext "subjectAltName=$alt_names"
  cat >"$name.conf" <<END
apiVersion: v1
kind: Config
current-context: lab
contexts:
  - {name: lab, context: {cluster: lab, user: lab, namespace: openstack}}
clusters:
  - {name: lab, cluster: {server: "https://192.0.2.1:6443", certificate-authority-data: $(base64 -w0 ca.crt)}}
users:
  - {name: lab, user: {client-certificate-data: $(base64 -w0 "$name.crt"), client-key-data: $(base64 -w0 "$name.key")}}
END
}

certificate -subj /CN=lab-ca -keyout ca.key -out ca.crt
identity apiserver /CN=apiserver IP:192.0.2.1,IP:198.51.100.1,DNS:control,DNS:kubernetes.default.svc
identity admin /O=system:masters/CN=admin DNS:admin
identity proxy /CN=system:kube-proxy DNS:proxy
for n in 1 2 3 4; do identity "node$n" "/O=system:nodes/CN=system:node:node$n" "IP:192.0.2.1$n"; done
openssl genrsa -out tokens.key 2048
cp admin.conf /root/.kube/config
