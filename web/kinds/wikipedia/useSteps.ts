import { startTransition, useEffect, useState } from 'react';

/**
 * Counts from 0 to `last` for each new subject, a frame apart. React renders a transition in short
 * slices, but the browser lays out all that is new in one task, so that must come in steps too.
 */
export function useSteps(subject: object, last: number): number {
  const [reached, setReached] = useState({ subject, step: 0 });
  const step = reached.subject === subject ? reached.step : 0;
  useEffect(() => {
    if (step === last) return undefined;
    const frame = requestAnimationFrame(() => {
      startTransition(() => {
        setReached({ subject, step: step + 1 });
      });
    });
    return () => {
      cancelAnimationFrame(frame);
    };
  }, [subject, step, last]);
  return step;
}
