import './resolver.css';
import { useId, useMemo, useState } from 'react';
import type { Explaining } from '../../../client/question.ts';
import type { DnsFinding } from '../../../protocol/dns/finding.ts';
import { keyOfInput } from '../../../protocol/dns/names.ts';
import { hasCode } from '../../../protocol/errors.ts';
import { ActionOutcome } from '../../components/ActionOutcome.tsx';
import { DatasetFrame } from '../../components/DatasetFrame.tsx';
import { Examples } from '../../components/Examples.tsx';
import { SearchForm } from '../../components/SearchForm.tsx';
import { type Action, type Run, useAction } from '../../hooks/useAction.ts';
import { navigate } from '../../hooks/useRoute.ts';
import type { DatasetRoute } from '../../routes.ts';
import type { PageProps } from '../types.ts';
import { COMMON_TYPES, readQuestion } from './question.ts';
import { Response } from './Response.tsx';

function lookUp({ key }: DatasetRoute): Action<DnsFinding | undefined> | undefined {
  if (key === undefined) return undefined;
  return async (dataset, call) => {
    const options: typeof call & Explaining = { ...call, explain: true };
    const result = await dataset.get(key, options);
    return result.found ? (result.value as DnsFinding) : undefined;
  };
}

interface Form {
  route: DatasetRoute;
  text: string;
  type: string;
  refusal?: unknown;
}

/** One lookup brings every type, so choosing another sends nothing. */
export default function ResolverPage(props: PageProps) {
  const { dataset, route } = props;
  const id = useId();
  const [edited, setForm] = useState<Form>();
  // Choosing another scheme keeps what has been typed and not yet looked up.
  const onlySchemeChanged =
    edited?.route.dataset !== route.dataset && edited?.route.key === route.key;
  const form: Form =
    edited && (edited.route === route || onlySchemeChanged)
      ? edited
      : { route, text: route.key ?? '', type: route.params?.type ?? 'ANY' };
  const lookup = useAction(
    route.dataset,
    useMemo(() => lookUp(route), [route]),
  );
  const run: Run<DnsFinding | undefined> =
    form.refusal === undefined ? lookup : { state: 'failed', error: form.refusal };

  function submit(text: string): void {
    const { name, type = form.type } = readQuestion(text);
    try {
      keyOfInput(name);
    } catch (refusal) {
      setForm({ ...form, route, refusal });
      return;
    }
    setForm(undefined);
    navigate({ ...route, key: name, params: type === 'ANY' ? {} : { type } });
  }

  const present = run.state === 'answered' ? (run.value?.steps.flat() ?? []) : [];
  const types = new Set([...COMMON_TYPES, ...present.map(({ type }) => type), form.type]);
  types.delete('ANY');
  return (
    <DatasetFrame {...props}>
      <SearchForm
        label="Domain name"
        value={form.text}
        invalid={run.state === 'failed' && hasCode(run.error, 'INVALID_KEY')}
        onChange={(text) => {
          setForm({ ...form, route, text });
        }}
        onSubmit={submit}
      />
      <Examples keys={dataset.examples} onPick={submit} />
      <div className="record-type">
        <label htmlFor={id}>Record type</label>
        <select
          id={id}
          value={form.type}
          aria-describedby={`${id}-note`}
          onChange={(event) => {
            setForm({ ...form, route, type: event.target.value });
          }}
        >
          <option value="ANY">All</option>
          {[...types].sort().map((type) => (
            <option key={type}>{type}</option>
          ))}
        </select>
        <span id={`${id}-note`} className="muted">
          Changing it sends nothing.
        </span>
      </div>
      <ActionOutcome
        run={run}
        announce={(found) => (found?.steps.length ? 'Found.' : 'Not found.')}
      >
        {(finding) =>
          finding && <Response asked={route.key ?? ''} finding={finding} type={form.type} />
        }
      </ActionOutcome>
    </DatasetFrame>
  );
}
