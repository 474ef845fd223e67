import { Injectable } from '@nestjs/common';
import {
  type Credential,
  hashToken,
  Passes,
  type Proof,
  type ProofHolder,
  type SignInMethod,
  SignInMethods,
} from '../callers';
import type { Directory } from '../directory';
import { cookieOf } from './cookie';

/** Signing in with the web app's cookie, which stands for whatever proof the person signed in with. */
@Injectable()
export class SessionSignIn implements SignInMethod {
  readonly name = 'session';

  constructor(
    private readonly passes: Passes,
    private readonly methods: SignInMethods,
  ) {
    methods.add(this);
  }

  secretIn({ authorization, request }: Credential): string | undefined {
    return authorization === undefined && request ? cookieOf(request, 'session') : undefined;
  }

  async find(secret: string): Promise<Proof | undefined> {
    const standsFor = await this.passes.find('session', hashToken(secret));
    return (
      standsFor && { workspace: standsFor.workspace, method: this.name, id: hashToken(secret), standsFor }
    );
  }

  async holderOf({ id }: Proof, directory: Directory): Promise<ProofHolder | undefined> {
    const proof = await this.passes.find('session', id, directory.sql);
    return proof && this.methods.get(proof.method)?.holderOf(proof, directory);
  }

  refusal(via: string): string {
    const remedy = via === 'cli' ? 'Run `holdpoint login` again.' : 'Sign in again.';
    return `The session has ended. ${remedy}`;
  }
}
