"""FastPIR as its paper writes it, on SEAL's BFV and one thread. Prints one line of JSON.

usage: fastpir_baseline.py ROWS ROW_BYTES RUNS

The parameters are the paper's, and so are both savings in rotations. The table and the query are in
NTT form before the clock starts. Every operation is really run, and the row is checked. What Python
and the bindings cost is measured by the same calls on a ring of two coefficients, and subtracted.
"""

import json
import random
import statistics
import sys
import time
from collections.abc import Callable

from tenseal import sealapi as seal

SLOTS = 4096
HALF = SLOTS // 2
PLAIN_MODULUS = 270337
SLOT_BITS = 18
PRIMES = [18014398509309953, 36028797018652673]

Column = list[seal.Plaintext]


class Bfv:
    """SEAL's objects for one ring. What they make is in NTT form."""

    def __init__(self, degree: int, security: seal.SEC_LEVEL_TYPE) -> None:
        parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
        parameters.set_poly_modulus_degree(degree)
        parameters.set_coeff_modulus([seal.Modulus(prime) for prime in PRIMES])
        parameters.set_plain_modulus(PLAIN_MODULUS)
        self.context = seal.SEALContext(parameters, True, security)
        self.generator = seal.KeyGenerator(self.context)
        self.encoder = seal.BatchEncoder(self.context)
        self.encryptor = seal.Encryptor(self.context, self.generator.secret_key())
        self.evaluator = seal.Evaluator(self.context)

    def plaintext(self, slots: list[int]) -> seal.Plaintext:
        plain = seal.Plaintext()
        self.encoder.encode(slots, plain)
        self.evaluator.transform_to_ntt_inplace(plain, self.context.first_parms_id())
        return plain

    def encrypt(self, slots: list[int]) -> seal.Ciphertext:
        plain, out = seal.Plaintext(), seal.Ciphertext()
        self.encoder.encode(slots, plain)
        self.encryptor.encrypt_symmetric(plain, out)
        self.evaluator.transform_to_ntt_inplace(out)
        return out

    def decrypt(self, ciphertext: seal.Ciphertext) -> list[int]:
        plain = seal.Plaintext()
        seal.Decryptor(self.context, self.generator.secret_key()).decrypt(ciphertext, plain)
        return list(self.encoder.decode_uint64(plain))

    def rotation_keys(self, columns: int) -> seal.GaloisKeys:
        keys = seal.GaloisKeys()
        elements = [pow(3, 1 << level, 2 * SLOTS) for level in range(columns.bit_length())]
        self.generator.create_galois_keys(elements, keys)
        return keys


def select(bfv: Bfv, query: list[seal.Ciphertext], table: list[Column]) -> list[seal.Ciphertext]:
    multiply, add = bfv.evaluator.multiply_plain, bfv.evaluator.add_inplace
    term = seal.Ciphertext()
    sums = []
    for column in table:
        total = seal.Ciphertext()
        multiply(query[0], column[0], total)
        for ciphertext, plain in zip(query[1:], column[1:]):
            multiply(ciphertext, plain, term)
            add(total, term)
        bfv.evaluator.transform_from_ntt_inplace(total)
        sums.append(total)
    return sums


def pack(bfv: Bfv, sums: list[seal.Ciphertext], keys: seal.GaloisKeys) -> seal.Ciphertext:
    steps = 1
    while len(sums) > 1:
        for left, right in zip(sums[::2], sums[1::2]):
            bfv.evaluator.rotate_rows_inplace(right, steps, keys)
            bfv.evaluator.add_inplace(left, right)
        sums = sums[::2]
        steps *= 2
    return sums[0]


def median_ms(runs: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def overhead_ms(entries: int, columns: int, runs: int) -> float:
    toy = Bfv(2, seal.SEC_LEVEL_TYPE.NONE)
    query = [toy.encrypt([1, 0]) for _ in range(entries)]
    table = [[toy.plaintext([1, 2]) for _ in range(entries)] for _ in range(columns)]
    return median_ms(runs, lambda: select(toy, query, table))


def main() -> None:
    rows, row_bytes, runs = (int(word) for word in sys.argv[1:4])
    entries, columns = rows // HALF, -(-8 * row_bytes // (2 * SLOT_BITS))
    if rows % HALF or not entries or not 0 < columns < HALF:
        sys.exit("ROWS must be a multiple of 2048, and a row must fit one ciphertext")
    bfv = Bfv(SLOTS, seal.SEC_LEVEL_TYPE.TC128)
    keys = bfv.rotation_keys(columns)
    # Each plaintext is a different window on these, since Python is slow to draw a whole table.
    words = [random.getrandbits(SLOT_BITS) for _ in range(entries * columns + SLOTS)]
    table = [
        [bfv.plaintext(words[at : at + SLOTS]) for at in range(c * entries, (c + 1) * entries)]
        for c in range(columns)
    ]
    entry, place = divmod(random.randrange(rows), HALF)
    hot = [int(slot % HALF == place) for slot in range(SLOTS)]
    query = [bfv.encrypt(hot if i == entry else [0] * SLOTS) for i in range(entries)]

    def answer() -> seal.Ciphertext:
        return pack(bfv, select(bfv, query, table), keys)

    slots = bfv.decrypt(answer())
    correct = all(
        slots[half + (place - c) % HALF] == words[c * entries + entry + half + place]
        for c in range(columns)
        for half in (0, HALF)
    )
    overhead = overhead_ms(entries, columns, runs)
    server_ms = median_ms(runs, answer) - overhead
    print(json.dumps({"serverMs": server_ms, "overheadMs": overhead, "correct": correct}))


main()
