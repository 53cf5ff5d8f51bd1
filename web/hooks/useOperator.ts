import { useState, useSyncExternalStore } from 'react';
import type { Admin } from '../../client/browser.ts';
import { adminWith } from '../server.ts';
import { createStore } from '../store.ts';

export type Attempt = { state: 'idle' | 'waiting' } | { state: 'failed'; error: unknown };

export interface Operator {
  admin: Admin | undefined;
  attempt: Attempt;
  signIn: (token: string) => void;
  signOut: () => void;
}

/** The token lives here alone, so a reload signs the operator out. */
const signedIn = createStore<Admin | undefined>(undefined);

export function useOperator(): Operator {
  const [attempt, setAttempt] = useState<Attempt>({ state: 'idle' });
  return {
    admin: useSyncExternalStore(signedIn.subscribe, signedIn.get),
    attempt,
    signIn(token) {
      setAttempt({ state: 'waiting' });
      adminWith(token).then(
        (admin) => {
          signedIn.set(admin);
          setAttempt({ state: 'idle' });
        },
        (error: unknown) => {
          setAttempt({ state: 'failed', error });
        },
      );
    },
    signOut() {
      signedIn.set(undefined);
    },
  };
}
