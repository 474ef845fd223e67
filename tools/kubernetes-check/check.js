// Validates each Kubernetes object on standard input: helm template … | node tools/kubernetes-check/check.js
// `helm lint` passes a field of the wrong type. This does not.
const { readFileSync } = require('node:fs');
const { parseAllDocuments } = require('yaml');

function modelOf({ apiVersion, kind }) {
  const library = apiVersion?.startsWith('monitoring.coreos.com/')
    ? '@kubernetes-models/prometheus-operator'
    : 'kubernetes-models';
  try {
    return require(`${library}/${apiVersion}/${kind}`)[kind];
  } catch {
    throw new Error(`${apiVersion} has no such kind.`);
  }
}

// Kubernetes reads YAML 1.1, in which a bare `no` is false.
const documents = parseAllDocuments(readFileSync(0, 'utf8'), { version: '1.1' });
const objects = documents.map((document) => document.toJS()).filter(Boolean);
const faults = documents.flatMap(({ errors }) => errors.map(({ message }) => message));
if (objects.length === 0) faults.push('There is no object on standard input.');

for (const object of objects) {
  try {
    new (modelOf(object))(object).validate();
  } catch (error) {
    faults.push(`${object.kind} ${object.metadata?.name}: ${error.message}`);
  }
}

if (faults.length === 0) console.log(`${objects.length} objects are valid.`);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length === 0 ? 0 : 1;
