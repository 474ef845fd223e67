export const TOKEN_TABLES = {
  CreateTables1798000000001: `
    -- Beside the log, not made from it: an export must hold nothing that helps to sign in.
    CREATE TABLE gate.token_hashes (
      hash      text COLLATE "C" PRIMARY KEY,
      workspace text COLLATE "C" NOT NULL,
      token_id  text COLLATE "C" NOT NULL
    );`,
  IndexVerdicts1798000000020: `
    ALTER TABLE gate.token_hashes ADD last_used_at timestamptz;
    CREATE INDEX token_hashes_of_token ON gate.token_hashes (workspace, token_id);`,
};
