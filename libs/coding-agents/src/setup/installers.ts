// Apart from the list of agents, because the hook's bundle would carry every installer along with it.
import type { CodingAgent } from '../agents';
import type { Installer } from './installer';

const INSTALLERS: Record<CodingAgent['name'], () => Promise<{ installer: Installer }>> = {
  'claude-code': () => import('../claude-code/setup'),
  codex: () => import('../codex/setup'),
  gemini: () => import('../gemini/setup'),
  opencode: () => import('../opencode/setup'),
  copilot: () => import('../copilot/setup'),
};

export const installerOf = async ({ name }: CodingAgent): Promise<Installer> =>
  (await INSTALLERS[name]()).installer;
