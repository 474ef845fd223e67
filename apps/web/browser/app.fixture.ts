// The real stack and a real Chromium, shared by the tests of one file.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { eventually, startStack } from '@holdpoint/testing';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-quic'];

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };

function findChromium() {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((at) => NAMES.map((name) => join(at, name)));
  const found = process.env.CHROMIUM_PATH || onPath.find(existsSync);
  if (!found) throw new Error('There is no Chromium on PATH. Install it, or set CHROMIUM_PATH.');
  return found;
}

export const shell = (command) => ({ kind: 'tool', name: 'Bash', args: { command } });
export const pathOf = (gate) => `/tasks/${gate.task.id}/gates/${gate.id}`;
export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const row = (page, text) => page.locator('.gate-row', { hasText: text });
export const shows = (within, text) => within.getByText(text).first().waitFor();
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

class App {
  private calls = 0;
  private contexts = [];
  /** Uncaught errors, breaches of the Content-Security-Policy, and requests to another origin. */
  private faults = [];

  async start(env) {
    this.browser = await chromium.launch({ executablePath: findChromium(), args: QUIET });
    this.stack = await startStack({ env });
    this.url = this.stack.url;
    this.admin = this.as(this.stack.adminToken);
    this.agent = this.as(this.stack.agentToken);
  }

  as(token) {
    return new Holdpoint({ url: this.url, token, requestTimeoutSeconds: 60 });
  }

  async person(name, role) {
    return this.as((await this.admin.addPerson({ name, roles: [role] })).token);
  }

  /** A gate that holds, in a task of its own unless one is given. */
  open(ask, more = {}, agent = this.agent) {
    const callId = `call-${++this.calls}`;
    return agent.openGate({ task: { key: callId }, callId, timeout: { mode: 'hold' }, ask, ...more });
  }

  settled(gate) {
    return eventually(async () => {
      const current = await this.admin.getGate(gate.id);
      expect(current.status).not.toBe('pending');
      return current;
    });
  }

  /** A new browser profile that nobody has signed in to. */
  async stranger(options = {}) {
    const context = await this.browser.newContext({ viewport: DESKTOP, baseURL: this.url, ...options });
    this.contexts.push(context);
    context.setDefaultTimeout(30_000);
    context.on('weberror', (error) => this.faults.push(String(error.error())));
    context.on('console', (message) => {
      if (/Content.Security.Policy|Trusted/i.test(message.text())) this.faults.push(message.text());
    });
    context.on('request', (request) => {
      const isOurs = (url) => url.replace(/^blob:/, '').startsWith(this.url);
      if (!isOurs(request.url()) && !request.isNavigationRequest()) this.faults.push(request.url());
    });
    return context.newPage();
  }

  /** The others are private windows, in which nothing installs. */
  async withProfile(folder) {
    const context = await chromium.launchPersistentContext(folder, {
      executablePath: findChromium(),
      args: QUIET,
    });
    this.contexts.push(context);
    return context;
  }

  async visit(path, { who = this.admin, ...options } = {}) {
    const page = await this.stranger(options);
    await page.goto((await who.makeSignInLink()).path);
    await page.locator('.connection.live').waitFor();
    if (path !== '/') await page.goto(path);
    return page;
  }

  /** Leaves the inbox empty, and returns what went wrong in any page. */
  async reset() {
    await Promise.all(this.contexts.splice(0).map((context) => context.close()));
    const { items } = await this.admin.listGates({ status: 'pending', limit: 500 });
    await Promise.all([...new Set(items.map(({ task }) => task.id))].map((id) => this.admin.stopTask(id)));
    return this.faults.splice(0);
  }
}

export function sharedApp(environment = () => ({})) {
  const app = new App();
  beforeAll(async () => app.start(await environment()));
  afterEach(async () => expect(await app.reset()).toEqual([]));
  afterAll(() => Promise.all([app.browser?.close(), app.stack?.stop()]));
  return app;
}
