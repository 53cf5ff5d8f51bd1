import { find, recordsOf } from '../dns/finding.ts';
import { keyOfInput } from '../dns/names.ts';
import { keysFor, nodesOf, widthFor } from '../dns/outline.ts';
import type { KeyRules } from './types.ts';

export const dnsKeys: KeyRules = {
  normalise: keyOfInput,
  fanout: {
    width: widthFor,
    expand(input, options) {
      const key = keyOfInput(input);
      const explain = (values: ReadonlyMap<string, unknown>) =>
        find(key, nodesOf(key, options, values));
      return {
        keys: keysFor(key, options),
        combine: (values) => recordsOf(explain(values)),
        explain,
      };
    },
  },
};
