// The screenshots of a visual gate.
import { z } from 'zod';
import { Slug, Time } from './fields';
import { AGENT, ANYONE, type Route } from './route';

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/webp'] as const;

export const Image = z.object({ id: z.string(), type: z.enum(IMAGE_TYPES), bytes: z.int() });
export type Image = z.infer<typeof Image>;

export const ImageLink = Image.extend({
  path: z.string().describe("Follows the server's address. It is signed, and needs no token."),
  expiresAt: Time,
});
export type ImageLink = z.infer<typeof ImageLink>;

const SignedQuery = z.strictObject({
  workspace: Slug,
  expires: z
    .string()
    .regex(/^\d{1,12}$/, 'must be as the link had it')
    .transform(Number),
  signature: z.string().regex(/^[\w-]{43}$/, 'must be as the link had it'),
});

// prettier-ignore
export const IMAGE_ROUTES = {
  uploadImage: { at: 'POST /v1/images', summary: 'Upload a screenshot, for the captures of a visual ask', roles: AGENT, takes: IMAGE_TYPES, answer: Image, status: 201 },
  listGateImages: { at: 'GET /v1/gates/{id}/images', summary: "Signed links to those of a gate's screenshots that exist", roles: ANYONE, answer: z.object({ items: z.array(ImageLink) }) },
  getImage: { at: 'GET /v1/images/{id}', summary: 'A screenshot, by its signed link', roles: [], query: SignedQuery, answer: z.string().meta({ format: 'binary' }), gives: 'image/*' },
} as const satisfies Record<string, Route>;
