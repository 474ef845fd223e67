# A checksum of what can change a test's result from outside the checkout.
{
  node --version
  env | grep -E '^(HOLDPOINT_[A-Z_]+|OTEL_[A-Z_]+|DATABASE_URL|NATS_URL|NODE_OPTIONS|TZ|LANG|LC_[A-Z]+|NO_COLOR|CI)=' | sort
  [ -z "$HOLDPOINT_SPECS" ] || find "$HOLDPOINT_SPECS/" -type f -exec cksum {} + | sort
  for program in postgres /usr/lib/postgresql/*/bin/postgres nats-server python3; do "$program" --version; done
} 2>/dev/null | cksum
