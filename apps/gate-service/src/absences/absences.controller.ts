import { ProblemError } from '@holdpoint/contracts';
import { isAway } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { Authority, type Caller, hasRole, originOf } from '../callers';
import { Directories } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { endAbsence, setAbsence } from './absences';

@Controller()
export class AbsencesController {
  constructor(
    private readonly authority: Authority,
    private readonly directories: Directories,
  ) {}

  @Route('setAbsence')
  set(@Input() { caller, params: { name }, body }: Call<'setAbsence'>): Answered<'setAbsence'> {
    return this.authority.commit(caller, (unit, now) => setAbsence(unit, speakingFor(now, name), name, body));
  }

  @Route('endAbsence')
  end(@Input() { caller, params: { name } }: Call<'endAbsence'>): Answered<'endAbsence'> {
    return this.authority.commit(caller, (unit, now) => endAbsence(unit, speakingFor(now, name), name));
  }

  @Route('listAbsences')
  async list(@Input() { caller, query }: Call<'listAbsences'>): Answered<'listAbsences'> {
    const directory = this.directories.of(caller.workspace);
    const now = await directory.now();
    return directory.page('absence', query, (absence) => isAway(absence, now));
  }
}

function speakingFor(caller: Caller, name: string) {
  if (caller.name === name || hasRole(caller, 'admin')) return originOf(caller);
  throw new ProblemError(
    'forbidden',
    `Only that person or an admin may say whether they are away, and this is ${caller.name}'s token.`,
  );
}
