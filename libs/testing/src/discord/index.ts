export { fakeDiscord } from './fake-discord';
export { readMarkdown } from './markdown';
