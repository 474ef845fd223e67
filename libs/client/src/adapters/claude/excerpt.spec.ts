import { excerpt } from './excerpt';

test.each([
  ['fix it', 'fix it'],
  ['use ghp_0123456789', 'use…'],
  ['ログインページを直してください', 'ログインページを直…'],
  ['🙂🙂🙂🙂🙂🙂', '🙂🙂🙂🙂…'],
])('%j is cut to ten characters without splitting a word or a character', (text, expected) => {
  expect(excerpt(text, 10)).toBe(expected);
});
