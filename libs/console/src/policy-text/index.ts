// A policy as text, for the CLI's files and the web app's editor. It is an entry of its own because it loads yaml.
export { faultsIn, PolicyTextError } from './fault';
export { escapeLine, printYaml } from './print';
export { readConfigText, readPolicyText } from './read';
