// The checkout's projects and files, by their paths from its root.
const fs = require('node:fs');
const path = require('node:path');

const ROOT = path.join(__dirname, '..');
const GROUPS = ['apps', 'libs', 'tools'];

const exists = (file) => fs.existsSync(path.join(ROOT, file));
const entriesOf = (folder) =>
  exists(folder) ? fs.readdirSync(path.join(ROOT, folder), { withFileTypes: true }) : [];

const filesIn = (folder) =>
  entriesOf(folder)
    .filter(({ name }) => name !== 'node_modules')
    .flatMap((entry) =>
      entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
    );

const foldersIn = (folder) => entriesOf(folder).map(({ name }) => `${folder}/${name}`);

const projectRoots = () => GROUPS.flatMap(foldersIn).filter((root) => exists(`${root}/project.json`));

const isTest = (file) => /\.(spec|fixture|browser)\./.test(file);

module.exports = { exists, filesIn, foldersIn, GROUPS, isTest, projectRoots, ROOT };
