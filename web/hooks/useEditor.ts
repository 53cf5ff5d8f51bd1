import { useState } from 'react';
import { type Admin, BlindfetchError, type Change, type Receipt } from '../../client/browser.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type Lookup, type Question, useLookup } from './useLookup.ts';

export interface Draft {
  text: string;
  /** Whether the text is parsed here. Otherwise the server reads it by the rules of the kind. */
  json: boolean;
}

export type Write =
  | { state: 'idle' | 'waiting' }
  | { state: 'done'; deleted: boolean; receipt: Receipt }
  | { state: 'failed'; error: unknown };

export interface Editor {
  key: string;
  setKey: (key: string) => void;
  /** It follows the value that `load` finds, until the operator types. */
  draft: Draft;
  setDraft: (draft: Draft) => void;
  /** While a write is under way, or the value is yet to load and so must not be saved. */
  busy: boolean;
  load: () => void;
  save: () => void;
  remove: () => void;
  write: Write;
  lookup: Lookup;
}

function draftOf(lookup: Lookup): Draft {
  const result = lookup.state === 'answered' ? lookup.value.result : undefined;
  const value = result?.found ? result.value : '';
  if (typeof value === 'string') return { text: value, json: false };
  return { text: JSON.stringify(value, null, 2), json: true };
}

function valueOf({ text, json }: Draft): unknown {
  try {
    return json ? JSON.parse(text) : text;
  } catch (error) {
    throw new BlindfetchError('INVALID_VALUE', `The value is not JSON (${messageOf(error)}).`);
  }
}

/** One record of `dataset`. Each write is followed by a private lookup of its key. */
export function useEditor(admin: Admin, dataset: string): Editor {
  const [key, setKey] = useState('');
  const [typed, setTyped] = useState<Draft>();
  const [write, setWrite] = useState<Write>({ state: 'idle' });
  const [question, setQuestion] = useState<Question>({ dataset });
  const lookup = useLookup(question);
  const draft = typed ?? draftOf(lookup);

  async function apply(describe: () => Change): Promise<void> {
    setTyped(draft);
    setWrite({ state: 'waiting' });
    try {
      const change = describe();
      const receipt = await admin.write(dataset, [change]);
      setWrite({ state: 'done', deleted: 'delete' in change, receipt });
      setQuestion({ dataset, key });
    } catch (error) {
      setWrite({ state: 'failed', error });
    }
  }

  return {
    key,
    setKey,
    draft,
    setDraft: setTyped,
    busy: write.state === 'waiting' || (!typed && ['asking', 'waiting'].includes(lookup.state)),
    load() {
      setTyped(undefined);
      setWrite({ state: 'idle' });
      setQuestion({ dataset, key });
    },
    save: () => void apply(() => ({ key, value: valueOf(draft) })),
    remove: () => void apply(() => ({ key, delete: true })),
    write,
    lookup,
  };
}
