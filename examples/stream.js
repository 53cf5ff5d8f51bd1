import { createWriteStream } from 'node:fs';
import { Writable } from 'node:stream';
import { connect } from 'blindfetch/client';

const lectures = await connect(process.argv[2] ?? 'http://127.0.0.1:8080', 'lectures');
const classes = await lectures.files(); // [{ paddedBytes, files: [{ name, size, type, sha256 }] }]
console.log(classes.flatMap(({ files }) => files.map(({ name }) => name)));

const bytes = lectures.stream('week-1/intro.mp4'); // A ReadableStream.
await bytes.pipeTo(Writable.toWeb(createWriteStream('intro.mp4')));
await lectures.close();
