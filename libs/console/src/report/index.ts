// A report of past gates, for `holdpoint audit export` and the web app's history.
export { cell, csvOf } from './csv';
export { approversOf, erasedAmong } from './gates';
