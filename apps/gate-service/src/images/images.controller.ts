import { timingSafeEqual } from 'node:crypto';
import { LIMITS, ProblemError } from '@holdpoint/contracts';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Digester } from '../digests';
import { notFound } from '../directory';
import { GateQueries } from '../gates';
import { type Answered, type Call, Input, Route } from '../http';
import { imageTypeOf } from './image-type';
import { Images } from './images';

const LINK_SECONDS = 900;

@Controller()
export class ImagesController {
  constructor(
    private readonly images: Images,
    private readonly queries: GateQueries,
    private readonly digester: Digester,
  ) {}

  @Route('uploadImage')
  upload(@Input() { caller, bytes }: Call<'uploadImage'>): Answered<'uploadImage'> {
    const type = imageTypeOf(bytes);
    if (!type)
      throw new ProblemError(
        'invalid_request',
        "The body is not a whole PNG, JPEG or WebP image. Send the file's bytes as they are.",
      );
    return this.images.store(caller, type, bytes);
  }

  @Route('listGateImages')
  async links(@Input() { caller, params }: Call<'listGateImages'>): Answered<'listGateImages'> {
    const { workspace } = caller;
    const { gate } = await this.queries.visible(caller, params.id);
    const expires = Math.floor(Date.now() / 1000) + LINK_SECONDS;
    const items = (await this.images.of(workspace, gate)).map((image) => ({
      ...image,
      path: `/v1/images/${image.id}?workspace=${workspace}&expires=${expires}&signature=${this.signatures(workspace, image.id, expires)[0]}`,
      expiresAt: new Date(expires * 1000).toISOString(),
    }));
    return { items };
  }

  @Route('getImage')
  async image(
    @Input() { params: { id }, query }: Call<'getImage'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const isSigned = this.signatures(query.workspace, id, query.expires).some((signature) =>
      timingSafeEqual(Buffer.from(signature), Buffer.from(query.signature)),
    );
    if (!isSigned || query.expires * 1000 < Date.now()) {
      throw new ProblemError(
        'forbidden',
        'This link is altered or too old. Open the gate again for a new one.',
      );
    }
    const image = await this.images.read(query.workspace, id, 0, LIMITS.imageBytes);
    if (!image) throw notFound('image');
    void reply
      .type(image.type)
      .header('content-security-policy', "default-src 'none'; sandbox")
      .send(image.data);
  }

  private signatures(workspace: string, id: string, expires: number): string[] {
    return this.digester.of('image link', id, [workspace, expires]).map(({ value }) => value);
  }
}
