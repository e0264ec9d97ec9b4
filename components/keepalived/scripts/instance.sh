#!/bin/bash
# What this node can say about one line of the file `instances`: NAME LINK FAMILY VIRTUAL PEERS PASSWORD.
passwords=/passwords

# addresses_on LINK FAMILY: one a line, without prefix lengths.
addresses_on() {
  local address
  ip -oneline "-$2" address show dev "$1" -tentative | while read -r _ _ _ address _; do echo "${address%/*}"; done
}

# is_in LIST ITEM, for a list with commas.
is_in() { [[ ,$1, == *,"$2",* ]]; }

# check_link NAME LINK
check_link() {
  local line setting=keepalived.instances.$1.interface
  if ! line=$(ip -oneline link show dev "$2" 2>/dev/null); then
    echo "interface $2 does not exist on this node; create it, or correct $setting"
  elif [[ ! $line =~ [\<,]UP[,\>] ]]; then
    echo "interface $2 is down; bring it up with: ip link set $2 up"
  elif [[ $line == *NO-CARRIER* ]]; then
    echo "interface $2 has no carrier; check its cable or its port"
  else
    return 0
  fi >&2
  return 1
}

# node_settings NAME LINK FAMILY VIRTUAL PEERS PASSWORD: prints the rest of the instance's config, or fails with why not.
node_settings() {
  local name=$1 link=$2 family=$3 virtual=$4 peers=$5 address own=()
  check_link "$name" "$link" || return
  for address in $(addresses_on "$link" "$family"); do
    is_in "$virtual" "$address" || own+=("$address")
  done
  if ((${#own[@]} == 0)); then
    echo "interface $link has no IPv$family address of its own to send adverts from; give it one" >&2
    return 1
  fi
  [[ $peers == - ]] || unicast "$name" "$peers" "${own[@]}" || return
  [[ $6 == - ]] || authentication "$name"
}

# unicast NAME PEERS OWN_ADDRESS...
unicast() {
  local name=$1 peers=$2 address peer
  for address in "${@:3}"; do
    is_in "$peers" "$address" || continue
    echo "unicast_src_ip $address"
    echo "unicast_peer {"
    for peer in ${peers//,/ }; do [[ $peer == "$address" ]] || echo "  $peer"; done
    echo "}"
    return
  done
  echo "this node ($3) is not in keepalived.instances.$name.peers, so it would hear nobody and take the addresses; add it" >&2
  return 1
}

# authentication NAME
authentication() {
  local LC_ALL=C password='' allowed='^[!-~]{1,8}$' syntax='[#!$"\{}]'
  [[ ! -r $passwords/$1 ]] || password=$(<"$passwords/$1")
  if [[ ! $password =~ $allowed || $password =~ $syntax ]]; then
    echo "keepalived.instances.$1.password is missing, or is not 1 to 8 characters without spaces and # ! \$ \" \\ { }" >&2
    return 1
  fi
  printf 'authentication {\n  auth_type PASS\n  auth_pass %s\n}\n' "$password"
}
