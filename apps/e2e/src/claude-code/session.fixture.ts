import { randomUUID } from 'node:crypto';
import { eventually } from '@holdpoint/testing';

/** The events of one Claude session, in the published shapes, and the gates that they open. */
export class Session {
  readonly id = randomUUID();
  private calls = 0;

  constructor(private readonly admin) {}

  event(name, fields = {}) {
    const common = {
      session_id: this.id,
      transcript_path: '/t.jsonl',
      cwd: '/srv/shop',
      permission_mode: 'default',
    };
    return { ...common, hook_event_name: name, ...fields };
  }

  call(name, input, fields = {}) {
    return this.event('PreToolUse', {
      tool_name: name,
      tool_input: input,
      tool_use_id: `toolu_${this.calls++}`,
      ...fields,
    });
  }

  bash(command) {
    return this.call('Bash', { command });
  }

  read() {
    return this.call('Read', { file_path: '/srv/shop/README.md' });
  }

  gateOf({ tool_use_id: callId }) {
    return eventually(async () => {
      const { items } = await this.admin.listGates({ taskKey: this.id, callId });
      expect(items).toHaveLength(1);
      return items[0];
    });
  }

  async decide(call, decision) {
    return this.admin.decideGate((await this.gateOf(call)).id, decision);
  }

  async task() {
    return (await this.admin.listTasks({ key: this.id })).items[0];
  }
}

export const succeeded = (call) => ({ ...call, hook_event_name: 'PostToolUse', tool_response: {} });

export const allowed = (more = {}) => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow', ...more },
});

export const denied = (why) => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringMatching(why),
  },
});
