import { addressIn } from './login';

test.each([
  ['localhost:7420', 'http://localhost:7420'],
  ['127.0.0.1:7420/inbox', 'http://127.0.0.1:7420'],
  ['[::1]:7420', 'http://[::1]:7420'],
  ['holdpoint.example.com', 'https://holdpoint.example.com'],
  ['localhost.example.com', 'https://localhost.example.com'],
  ['127.example.com', 'https://127.example.com'],
])('%s is taken as %s, so a code goes in the clear only to this machine', (typed, url) => {
  expect(addressIn(typed).url).toBe(url);
});
