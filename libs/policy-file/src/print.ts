import { escapeLine, printYaml } from '@holdpoint/console/policy-text';
import { AgentPolicy } from '@holdpoint/contracts';

/** The parts that a file holds, with every key in one fixed order. */
export const partsOf = (policy: AgentPolicy): AgentPolicy => AgentPolicy.parse(policy);

export const toYaml = (policy: AgentPolicy): string => printYaml(partsOf(policy));
export const toJson = (policy: AgentPolicy): string => `${escapeLine(JSON.stringify(partsOf(policy)))}\n`;
