import { CREDENTIAL_RULES } from './credentials';
import { DATA_RULES } from './data';
import { GIT_RULES } from './git';
import { INFRASTRUCTURE_RULES } from './infrastructure';
import { MACHINE_RULES } from './machine';
import { RELEASE_RULES } from './releases';

export const DANGER_RULES = [
  ...GIT_RULES,
  ...DATA_RULES,
  ...INFRASTRUCTURE_RULES,
  ...RELEASE_RULES,
  ...MACHINE_RULES,
  ...CREDENTIAL_RULES,
];
