-- A role for each service, which can change the rows of its own schema and nothing else. It owns nothing, so not
-- even gate-service can alter the log or turn off its triggers.
--
-- Run it as the role that runs `holdpoint admin migrate`, after every run of that command.
-- The roles get their passwords from the postgres-passwords.sql that deploy/make-secrets.sh writes.

DO $$
DECLARE
  service record;
BEGIN
  FOR service IN SELECT * FROM (VALUES
    -- BEGIN generated roles
    ('holdpoint_gate_service', 'gate'),
    ('holdpoint_timeout_service', 'timeout'),
    ('holdpoint_audit_service', 'audit'),
    ('holdpoint_notifier_webhook', 'webhook'),
    ('holdpoint_notifier_telegram', 'notifier_telegram'),
    ('holdpoint_notifier_discord', 'notifier_discord'),
    ('holdpoint_notifier_slack', 'notifier_slack'),
    ('holdpoint_notifier_email', 'notifier_email'),
    ('holdpoint_notifier_push', 'notifier_push')
    -- END generated
  ) AS services (role, schema) LOOP
    IF to_regrole(service.role) IS NULL THEN
      EXECUTE format('CREATE ROLE %I LOGIN', service.role);
    END IF;
    -- Not as default privileges: a restore makes the log's table anew, and would give back what is revoked below.
    EXECUTE format('
      GRANT USAGE ON SCHEMA %2$I TO %1$I;
      GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %2$I TO %1$I;
      GRANT USAGE ON ALL SEQUENCES IN SCHEMA %2$I TO %1$I;
      REVOKE INSERT, UPDATE, DELETE ON %2$I.migrations FROM %1$I',
      service.role, service.schema);
  END LOOP;
END $$;

-- gate-service appends to the log, and changes it only through the functions that erase and prune.
REVOKE UPDATE, DELETE ON gate.events, gate.prompts FROM holdpoint_gate_service;
REVOKE INSERT, UPDATE, DELETE ON gate.pruned, gate.pruned_streams FROM holdpoint_gate_service;
GRANT EXECUTE ON FUNCTION gate.erase, gate.needed, gate.prune TO holdpoint_gate_service;

-- audit-service reads the log, and not the token hashes, sessions and salts beside it.
GRANT USAGE ON SCHEMA gate TO holdpoint_audit_service;
GRANT SELECT ON gate.events, gate.prompts, gate.pruned TO holdpoint_audit_service;
GRANT SELECT (name, position) ON gate.workspaces TO holdpoint_audit_service;
