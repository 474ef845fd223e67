import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, tempFolder } from '@holdpoint/testing';
import { run } from './tools.fixture';

type Mount = { source: string; target?: string };

/** What the tests use of a service, as `docker-compose config` resolves it. */
export interface ComposeService {
  image: string;
  command: string[] | null;
  environment?: Record<string, string | null>;
  depends_on?: Record<string, { condition: string }>;
  healthcheck?: { test: string[] };
  secrets?: Mount[];
  configs?: Mount[];
  volumes?: Mount[];
}

export interface ComposeModel {
  services: Record<string, ComposeService>;
  secrets: Record<string, { file: string }>;
  configs: Record<string, { file: string }>;
}

/** A copy of the deployment's files, in which a newcomer has run the first command. */
export async function newProject(): Promise<string> {
  const folder = tempFolder();
  for (const name of ['docker-compose.yml', 'deploy'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  await run('deploy/make-secrets.sh', [], { cwd: folder });
  return folder;
}

export async function composeConfig(folder: string, ...profiles: string[]): Promise<ComposeModel> {
  const args = [...profiles.flatMap((name) => ['--profile', name]), 'config', '--format', 'json'];
  const text = await run('docker-compose', args, { cwd: folder });
  // It prints a compose file again, in which a dollar sign is doubled.
  return JSON.parse(text.replaceAll('$$', () => '$')) as ComposeModel;
}
