// Reads of the cloud tools whose commands are too many to list, told by their verb.
import { anyOf, byName } from '../text';

const isAction =
  anyOf(`create* delete* update* set* unset add* remove* deploy start stop restart reset* run-* ssh scp cp mv rm
  rsync import export enable disable apply submit execute call invoke publish patch resize attach* detach* login
  activate* install cancel* restore* rollback promote* upload* download* sync clone suspend resume undelete recreate abandon
  rotate revoke purge replace move send modify generate`);
/** `stop-instances` ends like a group, but is a verb. */
const acts = (word: string) => isAction(word) || isAction(word.split('-', 1)[0] ?? '');

const isSingularGroup =
  anyOf(`auth config logging storage project-info droplet cluster node-pool domain firewall image
  load-balancer region size snapshot ssh-key volume repository`);
const isGroup = (word: string) => /[^s]s$/.test(word) || isSingularGroup(word);

/** Tools whose verb follows any number of groups. `names` is how many operands may follow the verb. */
export const CLOUD_READERS = byName({
  gcloud: {
    reads: anyOf(
      'list describe get-iam-policy get-value get ls cat du read info version get-health get-server-config',
    ),
    acts,
    isGroup,
    names: 1,
  },
  az: {
    reads: anyOf(
      'list show version list-locations list-sizes list-skus list-ip-addresses get-instance-view get-versions get-upgrades',
    ),
    acts,
    // It takes every name as an option, except the source that it builds or runs.
    isGroup: (word: string) => word !== 'build' && word !== 'run',
    names: 0,
  },
  doctl: { reads: anyOf('list ls get'), acts, isGroup, names: 1 },
});
