// Which coding agents this machine has, and which of them were set up.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathFolders } from '@holdpoint/launcher';
import { CODING_AGENTS, type CodingAgent } from '../agents';
import { ownFolder } from '../hook/credentials';
import { installerOf } from './installers';

export const installedAgents = (): CodingAgent[] =>
  CODING_AGENTS.filter(({ program }) => pathFolders().some((folder) => existsSync(join(folder, program))));

/** It has a token of ours, or hooks of ours that apply in this folder. Either alone is a fault for the doctor. */
async function wasSetUp(codingAgent: CodingAgent): Promise<boolean> {
  const folder = ownFolder(codingAgent.name);
  if (existsSync(folder) && readdirSync(folder).some((name) => name.endsWith('.json'))) return true;
  const installer = await installerOf(codingAgent);
  return (['user', 'project'] as const).some((scope) => {
    try {
      return installer.commandsIn(installer.settingsFile(scope)).length > 0;
    } catch {
      // The broken settings of an agent that has no token are not our business.
      return false;
    }
  });
}

export async function gatedAgents(): Promise<CodingAgent[]> {
  const answers = await Promise.all(CODING_AGENTS.map(wasSetUp));
  return CODING_AGENTS.filter((_, index) => answers[index]);
}
