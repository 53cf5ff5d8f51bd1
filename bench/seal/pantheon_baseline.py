"""Pantheon as its paper writes it, on SEAL's BFV and one thread. Prints one line of JSON.

usage: pantheon_baseline.py KEYS VALUE_BYTES

A key has 64 bits: two chunks, each a pair of 16-bit slots, one in each row of a plaintext. So a
ciphertext matches 16,384 keys with two chains of 16 squarings. Every operation is really run, and
the value is checked. Retrieval runs on two primes, which the paper does not ask for but which
can only make the baseline faster.
"""

import json
import random
import sys
import time
from functools import reduce

from tenseal import sealapi as seal

SLOTS = 32768
HALF = SLOTS // 2
PLAIN_MODULUS = 65537
CHUNKS = 2
RETRIEVAL_PRIMES = 2

Words = list[int]


class Bfv:
    """SEAL's objects, and its operations as functions that return their results."""

    def __init__(self, rotations: list[int]) -> None:
        parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
        parameters.set_poly_modulus_degree(SLOTS)
        parameters.set_coeff_modulus(seal.CoeffModulus.Create(SLOTS, [60] * 13))
        parameters.set_plain_modulus(PLAIN_MODULUS)
        context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.TC128)
        generator = seal.KeyGenerator(context)
        self.relin_keys = seal.RelinKeys()
        generator.create_relin_keys(self.relin_keys)
        self.galois_keys = seal.GaloisKeys()
        elements = [pow(3, steps, 2 * SLOTS) for steps in rotations] + [2 * SLOTS - 1]
        generator.create_galois_keys(elements, self.galois_keys)
        self.encoder = seal.BatchEncoder(context)
        self.encryptor = seal.Encryptor(context, generator.secret_key())
        self.decryptor = seal.Decryptor(context, generator.secret_key())
        self.evaluator = seal.Evaluator(context)
        level = context.last_context_data()
        for _ in range(RETRIEVAL_PRIMES - 1):
            level = level.prev_context_data()
        self.retrieval_level = level.parms_id()

    def encode(self, slots: Words) -> seal.Plaintext:
        plain = seal.Plaintext()
        self.encoder.encode(slots, plain)
        return plain

    def encrypt(self, slots: Words) -> seal.Ciphertext:
        out = seal.Ciphertext()
        self.encryptor.encrypt_symmetric(self.encode(slots), out)
        return out

    def decrypt(self, ciphertext: seal.Ciphertext) -> Words:
        plain = seal.Plaintext()
        self.decryptor.decrypt(ciphertext, plain)
        return list(self.encoder.decode_uint64(plain))

    def run(self, operation: str, *operands: object) -> seal.Ciphertext:
        out = seal.Ciphertext()
        getattr(self.evaluator, operation)(*operands, out)
        if out.size() > 2:
            self.evaluator.relinearize_inplace(out, self.relin_keys)
        return out

    def add_rotated(self, a: seal.Ciphertext, b: seal.Ciphertext, steps: int) -> seal.Ciphertext:
        return self.run("add", a, self.run("rotate_rows", b, steps, self.galois_keys))


class Partition:
    """16,384 records as plaintexts. Each takes the same slot of both rows."""

    def __init__(self, bfv: Bfv, keys: list[Words], values: list[Words]) -> None:
        def pairs(records: list[Words]) -> list[seal.Plaintext]:
            return [
                bfv.encode([r[word] for r in records] + [r[word + 1] for r in records])
                for word in range(0, len(records[0]), 2)
            ]

        self.chunks = pairs(keys)
        self.columns = pairs(values)
        for column in self.columns:
            bfv.evaluator.transform_to_ntt_inplace(column, bfv.retrieval_level)


def match(
    bfv: Bfv, chunks: list[seal.Ciphertext], partition: Partition, one: seal.Ciphertext
) -> seal.Ciphertext:
    equal = []
    for chunk, keys in zip(chunks, partition.chunks):
        power = bfv.run("sub_plain", chunk, keys)
        for _ in range(16):
            power = bfv.run("square", power)
        equal.append(bfv.run("sub", one, power))
    both = bfv.run("multiply", *equal)
    matches = bfv.run("multiply", both, bfv.run("rotate_columns", both, bfv.galois_keys))
    return bfv.run("transform_to_ntt", bfv.run("mod_switch_to", matches, bfv.retrieval_level))


def answer(
    bfv: Bfv,
    query: seal.Ciphertext,
    masks: list[seal.Plaintext],
    partitions: list[Partition],
    one: seal.Ciphertext,
) -> seal.Ciphertext:
    masked = [bfv.run("multiply_plain", query, mask) for mask in masks]
    chunks = [bfv.add_rotated(part, part, HALF // CHUNKS) for part in masked]
    matches = [match(bfv, chunks, partition, one) for partition in partitions]
    columns = []
    for plaintexts in zip(*(partition.columns for partition in partitions)):
        terms = [bfv.run("multiply_plain", *pair) for pair in zip(matches, plaintexts)]
        total = reduce(lambda a, b: bfv.run("add", a, b), terms)
        columns.append(bfv.run("transform_from_ntt", total))
    steps = 1
    while len(columns) > 1:  # FastPIR's tree of rotations.
        columns = [bfv.add_rotated(a, b, steps) for a, b in zip(columns[::2], columns[1::2])]
        steps *= 2
    return columns[0]


def main() -> None:
    count, value_bytes = (int(word) for word in sys.argv[1:3])
    columns = value_bytes // 4
    if count % HALF or columns < 1 or value_bytes & (value_bytes - 1):
        sys.exit("KEYS must be a multiple of 16384, and VALUE_BYTES a power of two from 4")
    bfv = Bfv([HALF // CHUNKS] + [1 << i for i in range(columns.bit_length() - 1)])
    keys = [[random.getrandbits(16) for _ in range(2 * CHUNKS)] for _ in range(count)]
    values = [[random.getrandbits(16) for _ in range(2 * columns)] for _ in range(count)]
    partitions = [
        Partition(bfv, keys[at : at + HALF], values[at : at + HALF]) for at in range(0, count, HALF)
    ]
    chunk_of = [slot % HALF * CHUNKS // HALF for slot in range(SLOTS)]
    masks = [bfv.encode([int(c == chunk) for c in chunk_of]) for chunk in range(CHUNKS)]
    one = bfv.encrypt([1] * SLOTS)
    wanted = random.randrange(count)
    query = bfv.encrypt([keys[wanted][2 * c + slot // HALF] for slot, c in enumerate(chunk_of)])

    start = time.perf_counter()
    reply = answer(bfv, query, masks, partitions, one)
    server_ms = (time.perf_counter() - start) * 1000

    slots = bfv.decrypt(reply)
    got = [slots[row + (wanted - c) % HALF] for c in range(columns) for row in (0, HALF)]
    print(json.dumps({"serverMs": server_ms, "correct": got == values[wanted]}))


main()
