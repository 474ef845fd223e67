import type { Danger } from '../findings';
import { setOf } from '../text';

export const HTTP_CLIENTS = setOf('curl wget http https xh curlie');

export const REQUEST_DANGERS: (Danger & { methods: string[]; address: RegExp })[] = [
  {
    family: 'data_loss',
    reason: 'Deletes a search index or many of its documents.',
    methods: ['DELETE'],
    address:
      /(?::920\d|:5984|elastic[\w.:-]{0,100}|opensearch[\w.:-]{0,100}|ES_\w{1,20}\}?)\/[^/]{1,300}\/?$/,
  },
  {
    family: 'data_loss',
    reason: 'Deletes documents in bulk.',
    methods: ['POST'],
    address: /\/_delete_by_query|\/delete_series/,
  },
  {
    family: 'infrastructure',
    reason: 'Deletes something through a remote API.',
    methods: ['DELETE'],
    address: /^https:\/\/(?!localhost|127\.)|^\/?(?:repos|orgs|projects)\//,
  },
  {
    family: 'credentials',
    reason: "Fetches the machine's cloud credentials.",
    methods: ['GET'],
    address:
      /\/iam\/security-credentials|\/service-accounts\/[^/]{1,200}\/token|\/identity\/oauth2\/token|\/v1\/secret\//,
  },
];
