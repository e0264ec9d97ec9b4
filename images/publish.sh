#!/bin/bash
# The steps of .github/workflows/images.yml. Each needs only its own credentials. See docs/images.md.
set -euo pipefail
shopt -s inherit_errexit

here=$(dirname "$(realpath "$0")")
built=localhost/openstack-compute
branch="image-digests"

fail() {
  echo "$1" >&2
  exit 2
}

usage() {
  fail "Usage: $0 build [BUILDAH_OPTION...] | push REGISTRY FOLDER | propose FOLDER"
}

choose_releases() {
  local supported release
  supported=$(grep --max-count=1 'const releases =' "$here/../lib/settings/releases.ts" | grep -oE '[0-9]{4}\.[12]' | xargs)
  read -ra releases <<<"${RELEASES:-$supported}"
  ((${#releases[@]} > 0)) || fail "RELEASES is blank; choose from $supported"
  for release in "${releases[@]}"; do
    [[ " $supported " == *" $release "* ]] || fail "RELEASES has $release, which is not supported; choose from $supported"
  done
  # Only nova's image depends on the release.
  names=(libvirt keepalived watch "${releases[@]/#/nova:}")
}

# The variable of that name, or else the Containerfile's default.
argument() {
  echo "${!1:-$(sed -n "s/^ARG $1=//p" "$here/Containerfile")}"
}

build() {
  local name options=(--file "$here/Containerfile") base libvirt_base plain
  choose_releases
  # So that `push` cannot take an earlier run's image for one that fails now.
  for name in "${names[@]}"; do buildah rmi "$built/$name" &>/dev/null || true; done
  for name in NOVA_ID PINS CEPH_REPOSITORY CEPH_KEY; do
    [[ -z ${!name:-} ]] || options+=(--build-arg "$name=${!name}")
  done
  options+=("$@")

  # Usage: target TARGET NAME BASE [OPTION...]. A base that is not one of ours is pulled anew, for its fixes.
  target() {
    local pull=--pull-always
    [[ $3 != "$built"/* ]] || pull=--pull-never
    buildah build "$pull" "${options[@]}" --target "$1" --tag "$built/$2" \
      --build-arg "BASE=$3" --build-arg "LIBVIRT_BASE=$3" --build-arg "WATCH_BASE=$3" "${@:4}" "$here/.."
  }

  plain=$(argument BASE) libvirt_base=$(argument LIBVIRT_BASE)
  base=$plain
  if [[ -n ${CEPH_REPOSITORY:-} ]]; then
    target with-ceph libvirt-base "$libvirt_base"
    target with-ceph nova-base "$base"
    libvirt_base=$built/libvirt-base base=$built/nova-base
  fi
  target libvirt libvirt "$libvirt_base"
  target keepalived keepalived "$plain"
  target watch watch "$(argument WATCH_BASE)"
  for name in "${releases[@]}"; do target nova "nova:$name" "$base" --build-arg "RELEASE=$name"; done
}

sign_in() {
  [[ -n ${REGISTRY_PASSWORD:-} ]] || return 0
  # All three tools read this file.
  export DOCKER_CONFIG=$work REGISTRY_AUTH_FILE=$work/config.json
  buildah login --username "${REGISTRY_USER:-}" --password-stdin "${1%%/*}" <<<"$REGISTRY_PASSWORD"
}

# Usage: publish NAME TAGGED. Prints the image as a stack names it.
publish() {
  local digest image signing=(--yes --key "$COSIGN_KEY" --signing-config "$work/signing.json" --trusted-root "$work/root.json")
  {
    buildah push --quiet --digestfile "$work/digest" "$built/$1" "docker://$2"
    digest=$(<"$work/digest")
    image=${2%:*}@$digest
    SYFT_CHECK_FOR_APP_UPDATE=false syft scan --quiet \
      --override-default-catalogers dpkg-db-cataloger,python-installed-package-cataloger,javascript-package-cataloger,binary-classifier-cataloger \
      --select-catalogers=-file --output "spdx-json=$work/sbom.json" "registry:$image"
    cosign attest "${signing[@]}" --type spdxjson --predicate "$work/sbom.json" "$image"
    cosign sign "${signing[@]}" "$image"
  } >&2
  echo "$2@$digest"
}

# Usage: hypervisor_settings RELEASE. What a stack and a pool both take.
hypervisor_settings() {
  cat <<YAML
release: "$1"
images:
  libvirt: ${pushed[libvirt]}
  nova: ${pushed[nova:$1]}
  ssh: ${pushed[nova:$1]}
  metrics: ${pushed[keepalived]}
YAML
}

write_digests() {
  local release heading="# Written by images/publish.sh."
  mkdir -p "$1"
  printf '%s\n' "$heading A canary extends one of these pools." "pools:" >"$1/pools.yaml"
  for release in "${releases[@]}"; do
    {
      echo "$heading A stack includes this file."
      hypervisor_settings "$release"
      printf '  %s: %s\n' keepalived "${pushed[keepalived]}" keepalivedGate "${pushed[keepalived]}" watch "${pushed[watch]}"
    } >"$1/$release.yaml"
    {
      printf '%s\n' "  release-${release/./-}:" "    abstract: true"
      hypervisor_settings "$release" | sed 's/^/    /'
    } >>"$1/pools.yaml"
  done
}

push() {
  (($# == 2)) || usage
  local registry=${1%/} name stamp
  [[ $registry =~ ^[a-z0-9-]+([.:][a-z0-9-]+)+(/[a-z0-9._-]+)*$ ]] ||
    fail "REGISTRY must be a host and a path in lower case, with no scheme, such as registry.example.com/compute"
  [[ -n ${COSIGN_KEY:-} ]] || fail "COSIGN_KEY is not set; give the file, env://VARIABLE or KMS URI of cosign's private key"
  choose_releases
  for name in "${names[@]}"; do
    buildah inspect --type image "$built/$name" &>/dev/null || fail "$name has not been built; run \`$0 build\` first"
  done
  work=$(mktemp --directory)
  trap 'rm -rf "$work"' EXIT
  # Before anything is pushed that could then not be signed.
  cosign public-key --key "$COSIGN_KEY" >"$work/cosign.pub"
  # These name no service, so that cosign calls none, and no public log learns of the images.
  cosign signing-config create --out "$work/signing.json"
  cosign trusted-root create --out "$work/root.json"
  sign_in "$registry"

  # No tag is used twice, since a registry may delete an image that has lost its tag, while nodes still name it.
  stamp=$(date --utc +%Y%m%d-%H%M%S)
  declare -gA pushed
  for name in "${names[@]}"; do
    if [[ $name == *:* ]]; then
      pushed[$name]=$(publish "$name" "$registry/$name-$stamp")
    else
      pushed[$name]=$(publish "$name" "$registry/$name:$stamp")
    fi
    echo "${pushed[$name]}"
  done
  write_digests "$2"
  cp "$work/cosign.pub" "$2"
}

# There is one pull request, which each run brings up to date. It leaves the checkout on its branch.
propose() {
  (($# == 1)) || usage
  local open title="Use this week's images"
  git add -- "$1"
  if git diff --cached --quiet -- "$1"; then fail "$1 has no new digests; run \`$0 push\` first"; fi
  git switch --quiet --force-create "$branch"
  git -c user.name=images -c user.email=images@users.noreply.github.com commit --quiet --message "$title" -- "$1"
  git -c credential.helper='!gh auth git-credential' push --quiet --force origin "$branch"
  open=$(gh pr list --head "$branch" --json isCrossRepository --jq 'map(select(.isCrossRepository | not)) | length')
  ((open > 0)) || gh pr create --head "$branch" --title "$title" \
    --body "Built and signed by images/publish.sh. Deploying them restarts the pods, and no guest. Try them on one stack first."
}

case ${1:-} in
  build | push | propose) "$@" ;;
  *) usage ;;
esac
