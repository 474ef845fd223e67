import { effectLine, uncoveredOf } from '@holdpoint/console';
import type { PolicyTest, RuleRuling } from '@holdpoint/contracts';
import { isJsonObject, readJson } from '@holdpoint/contracts/json';
import { useMutation } from '@tanstack/react-query';
import { client } from '../api/client';
import { type Entries, Field, Form } from '../ui/form';
import { Callout, Failure, type Tone } from '../ui/parts';
import { Spans, Text } from '../ui/text';
import { withDraft } from './policy-draft';
import { LABELS_HINT, labelsIn } from './shared';

const OUTCOMES: Record<RuleRuling, [words: string, tone: Tone]> = {
  allow: ['Approved at once', 'good'],
  deny: ['Rejected at once', 'bad'],
  manual: ['A person decides', 'warning'],
  review: ['A model reviews it first', 'warning'],
};

// A shell's `{ make; }` and `[ -f x ]` start like JSON, but have a space after the bracket.
const SHELL_GROUP = /^\{\s[^"'].*[;&]\s*\}/;
const LIKE_JSON = /^(\{|\[\s*\{|\[[^\s[])/;

/** What looks like JSON is the arguments, and anything else is a command. */
function argsIn(text: string): object {
  if (!LIKE_JSON.test(text) || SHELL_GROUP.test(text)) return text ? { command: text } : {};
  let args;
  try {
    args = readJson(text);
  } catch (cause) {
    throw new Error('That is not JSON. Put names and text in double quotes, as in {"amount": 50}.', {
      cause,
    });
  }
  if (!isJsonObject(args)) throw new Error('That is not a JSON object, such as {"amount": 50}.');
  return args;
}

/** Tests the text that is on show, saved or not. */
export function PolicyTester({ agent, text }: { agent: string; text: string }) {
  const test = useMutation({
    mutationFn: ({ entries }: { entries: Entries; of: string }) =>
      withDraft(text, (draft) =>
        client.testPolicy(agent, {
          draft,
          ask: {
            kind: 'tool',
            name: entries.text('tool'),
            server: entries.optional('server'),
            args: argsIn(entries.text('args')),
            context: { cwd: entries.optional('cwd'), root: entries.optional('root') },
          },
          labels: labelsIn(entries),
          delegation: entries.optional('source') ? { fromAgent: entries.text('source') } : undefined,
          now: entries.optional('now') && new Date(entries.text('now')).toJSON(),
          task: { unattended: entries.text('policy') === 'unattended' },
        }),
      ),
  });
  return (
    <Form
      className="card stack tester"
      onChange={() => test.reset()}
      onSend={(entries) => test.mutate({ entries, of: text })}
    >
      <div>
        <h2>Test a call</h2>
        <small>Against the policy above. Nothing is stored, and nobody is asked.</small>
      </div>
      <div className="call">
        <Field label="Tool">
          <input name="tool" required defaultValue="Bash" autoCapitalize="off" />
        </Field>
        <Field label="Command, or arguments as JSON">
          <input name="args" placeholder="git push origin main" autoCapitalize="off" spellCheck={false} />
        </Field>
        <button>Test</button>
      </div>
      <details>
        <summary>Folder, server, labels, unattended, time, delegation</summary>
        <div className="field-grid">
          <Field label="Working folder">
            <input name="cwd" />
          </Field>
          <Field label="Project folder" hint="The working folder, if empty.">
            <input name="root" />
          </Field>
          <Field label="MCP server">
            <input name="server" />
          </Field>
          <Field label="Task">
            <select name="policy">
              <option>interactive</option>
              <option>unattended</option>
            </select>
          </Field>
          <Field label="Time" hint="For conditions on now, in your own zone. The present, if empty.">
            <input name="now" type="datetime-local" max="9999-12-31T23:59" />
          </Field>
          <Field label="Delegated by" hint="The agent that handed it the work, if any.">
            <input name="source" autoCapitalize="off" />
          </Field>
          <Field label="Labels" hint={LABELS_HINT}>
            <textarea name="labels" rows={2} />
          </Field>
        </div>
      </details>
      {test.variables?.of === text &&
        (test.data ? <Result test={test.data} /> : <Failure error={test.error} />)}
    </Form>
  );
}

function Result({ test: { ruling, risk, effects = [], trace } }: { test: PolicyTest }) {
  const [words, tone] = OUTCOMES[ruling.outcome];
  const { approvers, quorum, coordinator } = ruling.terms;
  const uncovered = uncoveredOf({ ruling });
  return (
    <div role="status">
      <Callout tone={tone}>
        <p>
          <strong>{words}.</strong> <Text of={[...new Set([ruling.reason, ...risk.reasons])].join(' ')} />
        </p>
        {(approvers || quorum > 1) && (
          <Text of={`It needs ${quorum} of: ${approvers?.join(', ') ?? 'any approver'}.`} />
        )}
        {coordinator && <Text of={`The coordinator ${coordinator} may decide it too.`} />}
        {uncovered && <Text of={`Not covered: ${uncovered}.`} />}
        {effects.map((effect, index) => (
          <small key={index}>
            Effect: <Spans of={effectLine(effect)} />
          </small>
        ))}
        {trace.map(({ rule, workspace, result, why }, index) => (
          <small key={index}>
            <Text of={`${workspace ? 'Workspace rule' : 'Rule'} ${rule} ${result}: ${why}`} />
          </small>
        ))}
      </Callout>
    </div>
  );
}
