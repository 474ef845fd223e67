import { Module } from '@nestjs/common';
import { PeopleController } from './people.controller';

export { removeGroup, saveGroup } from './groups';
export {
  addPerson,
  assertNotLastAdmin,
  changePerson,
  createPerson,
  dropFromLimits,
  removePerson,
} from './people';

/** People and groups. */
@Module({ controllers: [PeopleController] })
export class PeopleModule {}
