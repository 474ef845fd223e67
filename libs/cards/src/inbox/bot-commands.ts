interface BotCommand {
  /** Lower-case letters. */
  name: string;
  /** At most 100 characters. */
  description: string;
  /** What follows the name, as one text. */
  hint?: string;
}

/** What a bot offers in its menu. */
export const BOT_COMMANDS: readonly BotCommand[] = [
  { name: 'approvals', description: 'What is waiting', hint: '[all|tool|workflow|stuck]' },
  { name: 'approve', description: 'Approve a gate', hint: 'ID [note]' },
  {
    name: 'reject',
    description: 'Reject a gate. --suggest NAME=VALUE offers another call.',
    hint: 'ID [note]',
  },
  { name: 'show', description: 'One gate, whole', hint: 'ID' },
  { name: 'tasks', description: 'The live tasks' },
  { name: 'why', description: 'What a task is waiting for', hint: 'TASK' },
  { name: 'intervene', description: 'Send a task a message', hint: 'TASK message' },
  { name: 'stop', description: 'Stop a task', hint: 'TASK [note]' },
  { name: 'restart', description: 'Let a stopped task ask again', hint: 'TASK [note]' },
  { name: 'link', description: 'Link this chat account to you', hint: 'CODE' },
  { name: 'unlink', description: 'Unlink this chat account' },
  { name: 'help', description: 'What this bot does' },
];
