// npm runs this before `npm start`, whose own command Windows's shell cannot read.
if (process.platform === 'win32') {
  console.error("Holdpoint's server does not run on Windows itself. Use WSL: run `wsl --install`, and");
  console.error('clone and start Holdpoint in there. Programs on Windows reach it at localhost.');
  process.exit(1);
}
