#!/bin/sh
# Makes the passwords and keys of a deployment, one to a file. It never replaces one, so it is safe to run again.
#
#   deploy/make-secrets.sh [FOLDER]      default: secrets/, beside docker-compose.yml
#
# For servers other than those of docker-compose.yml, give their addresses, without credentials:
#
#   POSTGRES_ADDRESS='postgres://HOST:5432/holdpoint?sslmode=verify-full'
#   NATS_ADDRESS=tls://HOST-1:4222,tls://HOST-2:4222
set -eu

folder=${1:-$(dirname "$0")/../secrets}
postgres=${POSTGRES_ADDRESS:-postgres://postgres:5432/holdpoint}
nats=${NATS_ADDRESS:-nats://nats:4222}

fail() {
  echo "$1" >&2
  exit 1
}
case $postgres$nats in *@*) fail 'Give POSTGRES_ADDRESS and NATS_ADDRESS without a user or password.' ;; esac
case $postgres in postgres://?* | postgresql://?*) ;; *) fail 'POSTGRES_ADDRESS must look like postgres://HOST:5432/DATABASE.' ;; esac
case $nats in nats://?* | tls://?*) ;; *) fail 'NATS_ADDRESS must look like nats://HOST:4222 or tls://HOST:4222.' ;; esac

# The folder keeps other users out. Its files are readable, because each container reads its own as another user.
mkdir -p "$folder"
chmod 700 "$folder"
cd "$folder"
umask 022

random() {
  hex=$(od -An -N32 -v -tx1 /dev/urandom | tr -d ' \n')
  [ ${#hex} -eq 64 ] || fail 'Cannot read /dev/urandom with od.'
  echo "$hex"
}
secret() {
  [ -s "$1" ] && return
  value=$(random)
  echo "$value" >"$1"
}
# FILE ADDRESS USER [PASSWORD]
url() {
  [ -s "$1" ] && return
  password=${4:-$(random)}
  echo "${2%%://*}://$3:$password@${2#*://}" >"$1"
}
password_in() { sed 's|^[^:]*://[^:]*:\([^@]*\)@.*|\1|' "$1"; }

# BEGIN generated lists
keys='digest-keys signing-key webhook-keys'
yours='oidc-client-secret review-api-key previous-signing-key checkpoint-webhook-secret telegram-token discord-token slack-bot-token slack-app-token smtp-url push-key'
with_database='gate-service timeout-service audit-service notifier-webhook notifier-telegram notifier-discord notifier-slack notifier-email notifier-push'
without_database='redaction-service review-service'
# END generated

for name in $keys postgres-password grafana-password; do secret "$name"; done

# Yours to fill in.
for name in $yours nats-runners.conf; do touch "$name"; done

# The servers' copies of the passwords are written from the URLs on every run, so the two cannot differ.
url operator-database-url "$postgres" holdpoint "$(cat postgres-password)"
for service in $with_database; do
  role=holdpoint_$(echo "$service" | tr - _)
  url "$service-database-url" "$postgres" "$role"
  echo "ALTER ROLE $role PASSWORD '$(password_in "$service-database-url")';"
done >postgres-passwords.sql

for user in $with_database $without_database; do
  url "$user-nats-url" "$nats" "$user"
  echo "$(echo "$user" | tr a-z- A-Z_)_PASSWORD: \"$(password_in "$user-nats-url")\""
done >nats-passwords.conf

echo "The secrets are in $(pwd). Back up digest-keys, signing-key and webhook-keys: nothing can make them again."
