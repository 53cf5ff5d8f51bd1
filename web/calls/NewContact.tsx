import { useMemo } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { addContact, type Book, contactIn, NAME_LENGTH, requireNew } from './address-book.ts';
import { Fingerprint } from './Fingerprint.tsx';
import { OneField } from './OneField.tsx';

interface Props {
  book: Book;
  link: string;
  onDone: () => void;
}

/** A link adds nobody until its reader agrees. */
export function NewContact({ book, link, onDone }: Props) {
  const contact = useMemo(() => {
    try {
      const found = contactIn(link);
      requireNew(book, found.card);
      return found;
    } catch (error) {
      return messageOf(error);
    }
  }, [book, link]);
  return (
    <section className="panel new-contact" aria-label="New contact">
      {typeof contact === 'string' ? (
        <p role="alert">{contact}</p>
      ) : (
        <>
          <h2>Add {contact.name || 'this contact'}?</h2>
          <p className="field-note">
            Compare this fingerprint with the one on their screen, in person or by voice. If they
            differ, someone has changed the link.
          </p>
          <Fingerprint card={contact.card} />
          <OneField
            label="Contact’s name"
            action="Add contact"
            primary
            initial={contact.name}
            maxLength={NAME_LENGTH}
            onSubmit={(name) => {
              addContact(book, { ...contact, name });
              onDone();
            }}
          />
        </>
      )}
      <div className="quiet-actions">
        <button type="button" onClick={onDone}>
          {typeof contact === 'string' ? 'Close' : 'Not now'}
        </button>
      </div>
    </section>
  );
}
