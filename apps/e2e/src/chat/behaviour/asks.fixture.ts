import { bash } from '../../api.fixture';

export const LONG = bash(`echo ${'harmless '.repeat(666)}; rm notes.txt`);
export const options = (...labels) => labels.map((label) => ({ label }));
export const questions = (...list) => ({ ask: { kind: 'question', questions: list } });
export const STORE = { id: 'store', text: 'Which store?', options: options('Postgres', 'Redis') };
export const BROWSERS = {
  id: 'browsers',
  text: 'Which browsers?',
  multiple: true,
  options: options('Firefox', 'Safari', 'Edge'),
};
