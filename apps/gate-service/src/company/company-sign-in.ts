import { Injectable } from '@nestjs/common';
import { type Proof, type ProofHolder, type SignInMethod, SignInMethods } from '../callers';
import type { Directory } from '../directory';

const METHOD = 'oidc';

export const proofOf = (workspace: string, name: string): Proof => ({ workspace, method: METHOD, id: name });

/** Having signed in at the provider. No request shows this proof: it is traded for a session at once. */
@Injectable()
export class CompanySignIn implements SignInMethod {
  readonly name = METHOD;

  constructor(methods: SignInMethods) {
    methods.add(this);
  }

  async holderOf({ id: name }: Proof, directory: Directory): Promise<ProofHolder | undefined> {
    const identity = (await directory.find('person', name))?.identity;
    if (!identity) return undefined;
    return {
      type: 'person',
      name,
      signedIn: { method: METHOD, id: identity.subject, issuer: identity.issuer },
    };
  }

  refusal(): string {
    return "The company's provider no longer vouches for you. Sign in again.";
  }
}
