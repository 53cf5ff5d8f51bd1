import { useCallback, useMemo, useState } from 'react';
import { BlindfetchError } from '../../../client/browser.ts';
import { formatRate } from '../../../protocol/filter.ts';
import { textOfFile } from '../../../protocol/kinds/certificates/text.ts';
import { ActionOutcome } from '../../components/ActionOutcome.tsx';
import { DatasetFrame } from '../../components/DatasetFrame.tsx';
import { Examples } from '../../components/Examples.tsx';
import { type Action, useAction } from '../../hooks/useAction.ts';
import type { PageProps } from '../types.ts';
import { CertificateInput } from './CertificateInput.tsx';
import { examplesByName, type Subject, subjectsOf } from './subjects.ts';
import { type Audit, titleOf, Verdict } from './Verdict.tsx';
import './audit.css';

const MAX_FILE_BYTES = 1 << 20;

/** What the visitor gave. A certificate is too long for the fragment, so it stays here. */
type Given = { chain: Subject[]; chosen: number } | { error: unknown };

function read(text: string): Given {
  try {
    return { chain: subjectsOf(text), chosen: 0 };
  } catch (error) {
    return { error };
  }
}

async function readFile(file: File): Promise<Given> {
  const refused = (cause: string): Given => ({ error: new BlindfetchError('INVALID_KEY', cause) });
  if (file.size > MAX_FILE_BYTES) return refused('the file is far larger than a certificate');
  const bytes = await file.arrayBuffer().catch(() => undefined);
  return bytes ? read(textOfFile(new Uint8Array(bytes))) : refused('the file cannot be read');
}

/** One certificate at a time, so that the traffic does not tell how long a chain is. */
function actionOf(given: Given | undefined): Action<Audit> | undefined {
  const subject = given && 'chain' in given ? given.chain[given.chosen] : undefined;
  if (!subject) return undefined;
  return async (dataset, call) =>
    ({ subject, result: await dataset.get(subject.key, call) }) as Audit;
}

function AboutFilter({ rate }: { rate: number }) {
  return (
    <aside className="about" aria-label="False positives">
      <h2>False positives: {formatRate(rate)}</h2>
      <p>
        This set is a Bloom filter, which is far smaller than the hashes. “Not in the set” is
        certain. Of the hashes that it lacks, it finds at most this share all the same.
      </p>
    </aside>
  );
}

export default function AuditPage(props: PageProps) {
  const { name, examples, falsePositiveRate: rate } = props.dataset;
  const { key } = props.route;
  const [given, setGiven] = useState(() => (key === undefined ? undefined : read(key)));
  const run = useAction(
    name,
    useMemo(() => actionOf(given), [given]),
  );
  const named = useMemo(() => examplesByName(examples), [examples]);
  const [pasted, setPasted] = useState('');
  const onFile = useCallback((file: File) => {
    setPasted('');
    void readFile(file).then(setGiven);
  }, []);
  const onText = (text: string): void => {
    setGiven(read(text));
  };
  return (
    <DatasetFrame {...props} aside={rate !== undefined && <AboutFilter rate={rate} />}>
      <CertificateInput text={pasted} onChange={setPasted} onFile={onFile} onText={onText} />
      <Examples
        keys={[...named.keys()]}
        onPick={(example) => {
          setPasted('');
          onText(named.get(example) ?? '');
        }}
      />
      {given && 'chain' in given && given.chain.length > 1 && (
        <label className="field audit-chain">
          Which of the {given.chain.length} certificates?
          <select
            value={given.chosen}
            onChange={(event) => {
              setGiven({ ...given, chosen: Number(event.target.value) });
            }}
          >
            {given.chain.map((subject, i) => (
              <option key={i} value={i}>
                {subject.name}
              </option>
            ))}
          </select>
        </label>
      )}
      <ActionOutcome
        run={given && 'error' in given ? { state: 'failed', error: given.error } : run}
        announce={(audit: Audit) => `${titleOf(audit)}.`}
      >
        {(audit) => <Verdict {...audit} />}
      </ActionOutcome>
    </DatasetFrame>
  );
}
