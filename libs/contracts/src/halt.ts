import type { SafetyHold } from './requests';

/** Whether a gate is a safety hold from which the run cannot resume, whatever the verdict. */
export const haltsRun = ({ safetyHold }: { safetyHold: SafetyHold | null }): boolean =>
  safetyHold?.enforcement === 'stopped' || safetyHold?.enforcement === 'unknown';
