import { randomUUID } from 'node:crypto';
import { AIMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';

/** Needs no API key: it asks for one refund, and then repeats what it was told. */
const mock = fakeModel()
  .respondWithTools([{ id: randomUUID(), name: 'refund', args: { order: 7, amount: 40 } }])
  .respond((messages) => new AIMessage(messages.at(-1).text));

// For a real model, install @langchain/openai, set OPENAI_API_KEY and put 'openai:gpt-5' here.
export const model = mock;
