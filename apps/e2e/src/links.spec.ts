import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '@holdpoint/testing';
import { marked } from 'marked';

const filesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: folder !== '.', encoding: 'utf8' }).map((name) =>
    join(folder, name),
  );
const PAGES = ['.', 'docs']
  .flatMap(filesIn)
  .filter((file) => file.endsWith('.md'))
  .concat('libs/client/README.md');
/** One with a placeholder in capitals is no real path, and `tools/call` is a method of MCP. */
const SOURCE_PATH = /^(?!tools\/call$)(apps|clients|deploy|docs|examples|libs|tools)\/[a-z0-9_./-]*$/;

function tokensOf(page) {
  const tokens = [];
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => void tokens.push(token));
  return tokens;
}
const TOKENS = new Map(PAGES.map((page) => [page, tokensOf(page)]));

/** As GitHub makes them. */
const anchorsOf = (page) =>
  (TOKENS.get(page) ?? [])
    .filter(({ type }) => type === 'heading')
    .map(({ text }) =>
      text
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );

const linksOf = (page) =>
  TOKENS.get(page)
    .filter(({ type, href }) => ['link', 'image'].includes(type) && !/^[a-z]+:/.test(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#');
      return { page, href, anchor, target: path ? join(dirname(page), path) : page };
    });

test('every relative link leads to a file, and to a heading that it has', () => {
  const broken = PAGES.flatMap(linksOf).filter(
    ({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken.map(({ page, href }) => `${page}: ${href}`)).toEqual([]);
});

test('the README links to every page of the manual', () => {
  const linked = linksOf('README.md').map(({ target }) => target);
  expect(PAGES.filter((page) => page.startsWith('docs') && !linked.includes(page))).toEqual([]);
});

test('every path of the source that a page names exists', () => {
  const missing = PAGES.flatMap((page) =>
    TOKENS.get(page)
      .filter(
        ({ type, text }) => type === 'codespan' && SOURCE_PATH.test(text) && !existsSync(join(ROOT, text)),
      )
      .map(({ text }) => `${page}: ${text}`),
  );
  expect(missing).toEqual([]);
});
