import { type ReactNode, useEffect, useState, useSyncExternalStore } from 'react';
import type { Book } from './address-book.ts';
import { CallPanel } from './CallPanel.tsx';
import { Contacts } from './Contacts.tsx';
import { Conversation } from './Conversation.tsx';
import { LinePanel } from './LinePanel.tsx';
import { Station } from './station.ts';

const cardsOf = ({ contacts }: Book): string[] => contacts.map(({ card }) => card);

/** Everything that one identity does. It goes offline when it leaves the page. */
export function Desk({ book, children }: { book: Book; children: ReactNode }) {
  const [station] = useState(() => new Station());
  const state = useSyncExternalStore(station.state.subscribe, station.state.get);
  useEffect(() => {
    station.setContacts(cardsOf(book));
  }, [station, book]);
  useEffect(
    () => () => {
      station.goOffline();
    },
    [station],
  );
  const { call, line, log } = state;
  const nameOf = (card: string): string =>
    book.contacts.find((contact) => contact.card === card)?.name ?? 'a former contact';

  return (
    <>
      {children}
      <LinePanel
        state={state}
        onToggle={() => {
          if (line === 'offline') station.goOnline(book.identity, cardsOf(book));
          else station.goOffline();
        }}
      />
      {call && <CallPanel station={station} state={state} call={call} nameOf={nameOf} />}
      <Conversation
        station={station}
        log={log}
        to={call?.phase === 'talking' ? call.contact : undefined}
        nameOf={nameOf}
      />
      <Contacts book={book} station={station} mayCall={line === 'online' && !call} />
    </>
  );
}
