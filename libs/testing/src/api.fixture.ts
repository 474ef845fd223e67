// People, agents and requests for tests against a running stack.
import { randomBytes } from 'node:crypto';
import { ApiError, type GateInput, Holdpoint } from '@holdpoint/client';
import type { NewAgent, NewPerson, Policy, PolicyChange } from '@holdpoint/contracts';

export const unique = (prefix: string) => `${prefix}-${randomBytes(4).toString('hex')}`;

export const bash = (command: string) => ({ kind: 'tool' as const, name: 'Bash', args: { command } });
export const MAKE = bash('make clean');

/** A request in a task of its own, unless `fields` names one. */
export const request = (fields: Partial<GateInput> = {}): GateInput => ({
  task: { key: unique('task') },
  callId: unique('call'),
  ask: MAKE,
  ...fields,
});

export const claimOf = (ask: GateInput['ask'] = MAKE) => ({ claimKey: randomBytes(16).toString('hex'), ask });
export const expiresIn = (seconds: number) => ({ timeout: { mode: 'expire' as const, seconds } });
/** Gives up before the wait would end by itself, so that only being woken passes. */
export const untilWoken = () => ({ waitSeconds: 60, signal: AbortSignal.timeout(30_000) });
export const APPROVE = { verdict: 'approve' } as const;
export const REJECT = { verdict: 'reject' } as const;

/** A client that knows whose it is. */
export class User extends Holdpoint {
  constructor(
    url: string,
    readonly token: string,
    readonly name: string,
  ) {
    super({ url, token });
  }

  /** The same user, at another replica. */
  at({ url }: { url: string }): User {
    return new User(url, this.token, this.name);
  }

  /** Plain HTTP, for what the SDK would not send or does not show. A string is sent as it is. */
  async http(method: string, path: string, body?: unknown) {
    const response = await fetch(this.url + path, {
      method,
      headers: { authorization: `Bearer ${this.token}` },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const { status, headers } = response;
    return { status, headers, text, json: text ? (JSON.parse(text) as unknown) : null };
  }
}

export class Admin extends User {
  constructor({ url, adminToken }: { url: string; adminToken: string }) {
    super(url, adminToken, 'admin');
  }

  async newPerson(fields: Partial<NewPerson> = {}): Promise<User> {
    const { token, name } = await this.addPerson({ name: unique('person'), roles: ['approver'], ...fields });
    return new User(this.url, token, name);
  }

  async newAgent(policy?: PolicyChange, fields: Partial<NewAgent> = {}): Promise<User> {
    const { token, name } = await this.addAgent({ name: unique('agent'), ...fields });
    if (policy) await this.savePolicy(name, policy);
    return new User(this.url, token, name);
  }
}

/** A policy with these rules, and a person for everything else. */
export const rules = (...list: Policy['rules']): PolicyChange => ({
  interactive: { default: 'manual', rules: list },
});

/** The problem's code, or `ok`. */
export const codeOf = (call: Promise<unknown>): Promise<string> =>
  call.then(
    () => 'ok',
    (error: unknown) => {
      if (error instanceof ApiError) return error.code;
      throw error;
    },
  );

/** `holdpoint.gate.decided.v1` as `gate.decided`. */
export const shortType = ({ type }: { type: string }) => type.replace(/^holdpoint\.|\.v1$/g, '');
