import { useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';

/** Runs what a form does, and keeps the reason where it throws. */
export function useAttempt(): [problem: string | undefined, attempt: (work: () => void) => void] {
  const [problem, setProblem] = useState<string>();
  return [
    problem,
    (work) => {
      try {
        work();
        setProblem(undefined);
      } catch (error) {
        setProblem(messageOf(error));
      }
    },
  ];
}
