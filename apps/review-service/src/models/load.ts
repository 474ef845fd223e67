import type { ModelSettings } from '../settings';
import type { Model } from './model';

/** The client libraries are big, so only the one in use is loaded. */
export async function loadModel(settings: ModelSettings): Promise<Model> {
  const { createModel } = await (settings.provider === 'openai' ? import('./openai') : import('./anthropic'));
  return createModel(settings);
}
