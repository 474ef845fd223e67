export { connect, type TokenName } from './connect';
export { logIn, logOut } from './login';
export { readLogin } from './login-file';
