#!/bin/sh
# Runs a command with no network but a loopback of its own.
[ "$(id -u)" = 0 ] || as_myself='--map-current-user --keep-caps'
exec unshare --net $as_myself sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh "$@"
