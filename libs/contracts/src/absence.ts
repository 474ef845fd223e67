// Someone who is away, and who decides for them meanwhile.
import { z } from 'zod';
import { Instant, Name, page, Time } from './fields';
import { PageQuery } from './queries';
import { PERSON, type Route } from './route';

export const AbsenceRequest = z.strictObject({
  until: Instant.describe('When they are back: in the future, and within a year'),
  cover: Name.describe('The approver who gets their cards, and may decide for them'),
});
export type AbsenceRequest = z.infer<typeof AbsenceRequest>;

export const Absence = z
  .object({ person: z.string(), cover: z.string(), until: Time })
  .meta({ id: 'Absence' });
export type Absence = z.infer<typeof Absence>;

// prettier-ignore
export const ABSENCE_ROUTES = {
  setAbsence: { at: 'PUT /v1/people/{name}/absence', summary: 'Say that you are away, or as an admin that anyone is, and who covers', roles: PERSON, body: AbsenceRequest, answer: Absence },
  endAbsence: { at: 'DELETE /v1/people/{name}/absence', summary: "End your absence early, or as an admin anyone's", roles: PERSON, answer: null, status: 204 },
  listAbsences: { at: 'GET /v1/absences', summary: 'List who is away now, and who covers', roles: PERSON, query: PageQuery, answer: page(Absence) },
} as const satisfies Record<string, Route>;
