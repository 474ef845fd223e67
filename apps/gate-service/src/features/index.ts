// What the features keep in the database. The store is handed these, and knows none of them.
import { migrationsOf } from '@holdpoint/database';
import { LOG_TABLES } from '@holdpoint/event-log';
import { PASS_TABLES, VOUCH_TABLES } from '../callers';
import { CONTINUATION_TABLES } from '../continuations';
import { DIRECTORY_TABLES, DirectoryProjection } from '../directory';
import { GATE_TABLES, GateProjection, TaskProjection } from '../gates';
import { GRANT_TABLES, GrantProjection } from '../grants';
import { HISTORY_TABLES } from '../history';
import { IMAGE_TABLES } from '../images';
import { LIMIT_TABLES, LimitProjection } from '../limits';
import { PARKED_TABLES } from '../parked';
import { POLICY_TABLES, PolicyProjection, PRESET_TABLES, RULES_TABLES, RulesProjection } from '../policy';
import { STALE_STREAM_TABLES } from '../relay';
import { SEARCH_TABLES } from '../search';
import { BOOKMARK_TABLES, SWEEP_TABLES } from '../streams';
import { MESSAGE_TABLES, MessageProjection, RESTART_TABLES } from '../tasks';
import { TOKEN_TABLES } from '../tokens';

export const PROJECTIONS = [
  DirectoryProjection,
  PolicyProjection,
  RulesProjection,
  GateProjection,
  TaskProjection,
  MessageProjection,
  GrantProjection,
  LimitProjection,
];

export const gateSchema = {
  schema: 'gate',
  migrations: migrationsOf(
    LOG_TABLES,
    DIRECTORY_TABLES,
    PASS_TABLES,
    VOUCH_TABLES,
    TOKEN_TABLES,
    GATE_TABLES,
    POLICY_TABLES,
    IMAGE_TABLES,
    MESSAGE_TABLES,
    RESTART_TABLES,
    HISTORY_TABLES,
    STALE_STREAM_TABLES,
    PARKED_TABLES,
    BOOKMARK_TABLES,
    SWEEP_TABLES,
    GRANT_TABLES,
    PRESET_TABLES,
    LIMIT_TABLES,
    RULES_TABLES,
    CONTINUATION_TABLES,
    SEARCH_TABLES,
  ),
};
