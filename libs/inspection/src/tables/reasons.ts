// The dangers that are found by code and not by a pattern.
import type { Danger } from '../findings';

export const REASONS = {
  tooBig: {
    family: 'uninspectable',
    reason: 'Too big or too tangled to read to the end, so it may hide anything.',
  },
  tooDeep: {
    family: 'uninspectable',
    reason: 'Nested too deeply to read to the end, so it may hide anything.',
  },
  decoded: { family: 'uninspectable', reason: 'Runs encoded text, which hides what it does.' },
  globbedProgram: {
    family: 'uninspectable',
    reason: 'Names its program with a wildcard, which hides what runs.',
  },
  downloaded: { family: 'downloaded_code', reason: 'Runs code straight from the network, unread.' },
  recursiveDeletion: {
    family: 'deletion',
    reason: 'Deletes a whole folder that is not build output or a cache.',
  },
  bulkDeletion: { family: 'deletion', reason: 'Deletes many files that are not build output or a cache.' },
  vitalDeletion: { family: 'deletion', reason: 'Destroys a file that may be impossible to get back.' },
  mirror: { family: 'deletion', reason: 'Mirrors a folder, deleting whatever the source lacks.' },
  diskWrite: { family: 'disk', reason: 'Writes straight to a disk device, destroying what is on it.' },
  setId: { family: 'permissions', reason: "Lets anyone run a program with its owner's privileges." },
  openToAll: { family: 'permissions', reason: 'Lets every user of the machine change these files.' },
  broadPermissions: {
    family: 'permissions',
    reason: 'Changes who may use system files or a whole folder tree.',
  },
  accessControl: {
    family: 'permissions',
    reason: 'Changes a file that says who may sign in or act as root.',
  },
  credentialFile: { family: 'credentials', reason: 'Touches a file that holds passwords, keys or tokens.' },
  credentialVariable: {
    family: 'credentials',
    reason: 'Prints a variable that holds a password, key or token.',
  },
  wideSearch: {
    family: 'holdpoint',
    reason: "Searches a folder so wide that it may hold Holdpoint's own tokens.",
  },
  holdpointFiles: {
    family: 'holdpoint',
    reason: "Reaches into Holdpoint's own data folder, which holds its tokens.",
  },
  holdpointSettings: {
    family: 'holdpoint',
    reason: "Reads or changes Holdpoint's own credentials or settings.",
  },
  holdpointHooks: {
    family: 'holdpoint',
    reason: 'Changes the settings that make this agent ask before it acts.',
  },
  holdpointDecision: { family: 'holdpoint', reason: "Calls Holdpoint's own API, where gates are decided." },
} satisfies Record<string, Danger>;
