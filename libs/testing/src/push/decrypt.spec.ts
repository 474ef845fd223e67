import { createECDH } from 'node:crypto';
import { decrypt } from './decrypt';

const bytes = (text) => Buffer.from(text, 'base64url');

test('the example of RFC 8291 is read, and not once a bit of it has changed', () => {
  const own = createECDH('prime256v1');
  own.setPrivateKey(bytes('q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94'));
  const auth = bytes('BTBZMqHH6r4Tts7J_aSIgg');
  const body = bytes(
    'DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN',
  );
  expect(decrypt(body, own, auth)).toBe('When I grow up, I want to be a watermelon');
  body[100] ^= 1;
  expect(() => decrypt(body, own, auth)).toThrow('authenticate');
});
