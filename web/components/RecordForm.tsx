import { useId } from 'react';
import type { Editor } from '../hooks/useEditor.ts';
import type { KindView } from '../kinds/types.ts';
import { NO_TYPING_AIDS } from './typing-aids.ts';

/** Enter in the key's box loads the record, so that it never overwrites one. */
export function RecordForm({ editor, view }: { editor: Editor; view: KindView }) {
  const id = useId();
  const { key, draft } = editor;
  const blocked = key === '' || editor.busy;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        editor.load();
      }}
    >
      <div className="search">
        <label htmlFor={`${id}key`}>{view.keyLabel}</label>
        <input
          id={`${id}key`}
          dir="auto"
          value={key}
          {...NO_TYPING_AIDS}
          onChange={(event) => {
            editor.setKey(event.target.value);
          }}
        />
        <button type="submit" disabled={key === ''}>
          Load
        </button>
      </div>
      <div className="field">
        <label htmlFor={`${id}value`}>Value</label>
        <textarea
          id={`${id}value`}
          dir="auto"
          rows={9}
          value={draft.text}
          placeholder={view.sampleValue}
          {...NO_TYPING_AIDS}
          onChange={(event) => {
            editor.setDraft({ ...draft, text: event.target.value });
          }}
        />
      </div>
      {view.takesText && (
        <label className="check">
          <input
            type="checkbox"
            checked={draft.json}
            onChange={(event) => {
              editor.setDraft({ ...draft, json: event.target.checked });
            }}
          />
          Read it as JSON
        </label>
      )}
      <div className="actions">
        <button type="button" className="primary" disabled={blocked} onClick={editor.save}>
          Save
        </button>
        <button
          type="button"
          className="danger"
          disabled={blocked}
          onClick={() => {
            if (confirm(`Delete “${key}”?`)) editor.remove();
          }}
        >
          Delete
        </button>
      </div>
    </form>
  );
}
