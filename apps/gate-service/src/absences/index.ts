import { Module } from '@nestjs/common';
import { AbsencesController } from './absences.controller';

export { endAbsences } from './absences';

/** Who is away, and who covers for them. */
@Module({ controllers: [AbsencesController] })
export class AbsencesModule {}
