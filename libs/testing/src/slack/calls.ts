import type { FakeChat } from '../chat';

export type Calls = Pick<FakeChat, 'requests' | 'violations' | 'faults'>;
