/** Input past any of these is refused. Lengths are in UTF-16 code units. */
export const LIMITS = {
  bodyBytes: 2 ** 20,
  imageBytes: 8 * 2 ** 20,
  keyLength: 256,
  titleLength: 1000,
  noteLength: 10_000,
  userRequestLength: 100_000,
  labels: 64,
  labelLength: 1024,
  taskConfigEntries: 32,
  /** Any duration: ten years. */
  seconds: 315_360_000,
  questions: 50,
  options: 100,
  captures: 50,
  /** Of one agent. */
  pendingGates: 20_000,
  gatesInTurn: 1000,
  grantsInTask: 200,
  /** Of one agent. */
  lastingGrantsInProject: 500,
  /** Of one call. */
  effects: 32,
  attachments: 16,
  attachmentLength: 65_536,
  pathLength: 4096,
  rules: 1000,
  policySourceLength: 500_000,
  maskPatterns: 50,
  webhooks: 50,
  /** In one section of a configuration. */
  configEntries: 1000,
  /** That ride on one answer. */
  ridingMessages: 20,
  searchLength: 1000,
  waitSeconds: 60,
  pageSize: 500,
} as const;
