import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { joinBytes } from '../../protocol/bytes.ts';
import { CALL_LIMITS, type Settings, timetableOf } from '../../protocol/calls/settings.ts';
import { Channel } from './channel.ts';
import { Pairing } from './dialing.ts';
import { cardOf, fingerprintOf, keyOf, keyPair, randomBytes, usableKeyOf } from './identity.ts';
import { JitterBuffer } from './jitter.ts';
import { decodePacket, frameBytesFor, leastPacketForSpeech } from './packet.ts';

const SEEDED = { seed: 10, numRuns: 30 };
const [alice, bob, carol] = [keyPair(), keyPair(), keyPair()];
const toBob = new Pairing(alice, bob.publicKey);
const toAlice = new Pairing(bob, alice.publicKey);
const shape = (packetBytes: number) => ({ packetBytes, subroundMs: 480 }) as Settings;

function keysOfACall(caller = toBob) {
  const [mine, theirs] = [keyPair(), keyPair()];
  return [
    caller.channelKeys(mine, theirs.publicKey, true)!,
    toAlice.channelKeys(theirs, mine.publicKey, false)!,
  ];
}

describe('identities', () => {
  it('come back from a card, unless it is cut, altered or unsafe', () => {
    const card = cardOf(alice.publicKey);
    expect(usableKeyOf(card)).toEqual(alice.publicKey);
    for (const bad of ['', '%', card.slice(0, -4), (card[0] === 'A' ? 'B' : 'A') + card.slice(1)]) {
      expect(() => keyOf(bad)).toThrow(/cut short or altered/);
    }
    expect(() => usableKeyOf(cardOf(new Uint8Array(32)))).toThrow(/not safe/);
    expect(fingerprintOf(alice.publicKey)).toMatch(/^\d{5}( \d{5}){7}$/);
    expect(fingerprintOf(alice.publicKey)).not.toBe(fingerprintOf(bob.publicKey));
  });
});

describe('dialing', () => {
  it('shows a note to its recipient alone, unaltered and on its occasion', () => {
    const note = { callKey: keyPair().publicKey, mailbox: 65_535 };
    const written = toBob.write(note, { round: 5 });
    const board = joinBytes([randomBytes(72), written, randomBytes(72)]);
    expect(toAlice.find(board, { round: 5 })).toEqual([{ ...note, recent: true }]);
    expect(toAlice.find(board, { round: 6 })).toEqual([]);
    expect(toAlice.find(board, { round: 5, inReplyTo: note.callKey })).toEqual([]);
    expect(toBob.find(board, { round: 5 })).toEqual([]);
    expect(new Pairing(carol, alice.publicKey).find(board, { round: 5 })).toEqual([]);
    const altered = [...written.keys()].map((at) => written.with(at, written[at] ^ 1));
    expect(toAlice.find(joinBytes(altered), { round: 5 })).toEqual([]);
  });

  it('gives each call and direction its own key, and an impostor none', () => {
    const [[caller, callee], [next]] = [keysOfACall(), keysOfACall()];
    expect(callee).toEqual({ send: caller.receive, receive: caller.send });
    expect(new Set([caller.send, caller.receive, next.send].map(String)).size).toBe(3);
    const posing = new Pairing({ ...carol, publicKey: alice.publicKey }, bob.publicKey);
    const [impostor, deceived] = keysOfACall(posing);
    expect(impostor.send).not.toEqual(deceived.receive);
    expect(toBob.channelKeys(keyPair(), new Uint8Array(32), true)).toBeUndefined();
  });

  it('has its steps in order, within a round of any length', () => {
    const [least, most] = CALL_LIMITS.subrounds;
    for (let subrounds = least; subrounds <= most; subrounds += 1 + (subrounds >> 6)) {
      const { slices, pieces, ...steps } = timetableOf({ subrounds });
      const times = [0, ...Object.values(steps), steps.query + slices, subrounds];
      expect(Math.min(steps.reply - steps.showInvitations, steps.query - steps.showReplies)).toBe(
        pieces,
      );
      expect(times.every((time, i) => i === 0 || time > times[i - 1])).toBe(true);
    }
  });
});

describe('packets', () => {
  const keys = keysOfACall();

  it('bring text exactly, whichever are lost, replaced or repeated', () => {
    const fates = fc.array(fc.constantFrom('arrives', 'lost', 'unsent', 'repeated'), {
      maxLength: 60,
      size: 'max',
    });
    const words = fc.array(fc.string({ unit: 'grapheme', maxLength: 40 }), { maxLength: 6 });
    const property = fc.property(
      words,
      fates,
      fc.constantFrom(64, 96, 640),
      (texts, fate, size) => {
        const ends = keys.map((each) => new Channel(each));
        const end = texts.map((text) => ends[0].outbox.add(text)).at(-1) ?? 0;
        const arrived: string[] = [];
        for (let i = 0; ends[0].outbox.acknowledged < end; i++) {
          expect(i).toBeLessThan(fate.length + 20 + end);
          const { packet, onSent } = ends[i % 2].draft(shape(size));
          expect(packet).toHaveLength(size);
          if (fate[i] !== 'unsent') onSent!();
          if (fate[i] === 'lost' || fate[i] === 'unsent') continue;
          arrived.push(...ends[1 - (i % 2)].open(packet)!.messages);
          if (fate[i] === 'repeated') expect(ends[1 - (i % 2)].open(packet)).toBeUndefined();
        }
        expect(arrived).toEqual(texts);
      },
    );
    fc.assert(property, SEEDED);
    expect(() => new Channel(keys[0]).outbox.add('é'.repeat(2001))).toThrow(/4002 bytes/);
  });

  it('have bytes as even as cover’s, even when they hold nothing', () => {
    const channel = new Channel(keys[0]);
    const packets = Array.from({ length: 400 }, () => channel.draft(shape(64)).packet);
    for (let bit = 0; bit < 64 * 8; bit++) {
      const ones = packets.filter((packet) => (packet[bit >> 3] >> (bit & 7)) & 1).length;
      // Seven standard deviations.
      expect(Math.abs(ones - 200)).toBeLessThan(70);
    }
  });

  it('parse or are dropped, whatever a contact puts in them', () => {
    const bytes = fc.uint8Array({ maxLength: 80, size: 'max', max: 3 });
    const property = fc.property(bytes, (plain) => {
      const packet = decodePacket(plain.map((byte, i) => (i === 17 ? 0 : byte)));
      const held = packet ? joinBytes([packet.text, ...packet.frames]).length + 20 : 0;
      return held <= plain.length;
    });
    fc.assert(property, { ...SEEDED, numRuns: 300 });
    expect(decodePacket(new Uint8Array(40).fill(255))).toBeUndefined();
  });

  it('hold speech from a stated size on', () => {
    const least = leastPacketForSpeech(shape(0));
    const sizes = [96, least - 1, least, 640, 2048];
    expect(sizes.map((size) => frameBytesFor(shape(size)))).toEqual([
      undefined,
      undefined,
      30,
      42,
      120,
    ]);
  });
});

describe('the jitter buffer', () => {
  /** When each packet of 480 ms plays, after its own time, given how late it comes. */
  function delays(lateness: (number | undefined)[]): (number | undefined)[] {
    const buffer = new JitterBuffer();
    return lateness.map((late, i) => {
      if (late === undefined) return undefined;
      const speech = { first: 12 * i, frames: Array(12).fill(new Uint8Array(1)) };
      const { atMs, frames } = buffer.place(speech, 480 * i + late);
      expect(buffer.place(speech, 480 * i + late).frames).toEqual([]);
      return atMs - 40 * (12 - frames.length) - 480 * i;
    });
  }

  it('plays uneven packets evenly, and leaves one gap for one that is lost', () => {
    expect(delays([0, 120, 10, undefined, 90])).toEqual([160, 160, 160, undefined, 160]);
  });

  it('waits longer after a late packet, and catches up once the line is calm', () => {
    const played = delays([0, 0, 400, ...Array(70).fill(0)]);
    expect(played.slice(0, 5)).toEqual([160, 160, 640, 640, 640]);
    expect(played.at(-1)).toBe(160);
  });
});
