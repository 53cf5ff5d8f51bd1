import type { Uploader } from './http.ts';

/** By XMLHttpRequest, since fetch reports no progress for an upload. */
export const uploadWithProgress: Uploader = (url, body, onFraction, signal) =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = (): void => {
      request.abort();
    };
    request.open('POST', url);
    request.setRequestHeader('Content-Type', 'application/octet-stream');
    request.upload.onprogress = (event) => {
      onFraction(event.loaded / body.length);
    };
    request.onloadend = () => {
      signal?.removeEventListener('abort', abort);
      if (request.status === 0) reject(new Error('the upload was cut off'));
      else resolve(new Response(request.responseText || null, { status: request.status }));
    };
    signal?.addEventListener('abort', abort);
    // A browser streams a Blob. An array is copied whole, and again for any attached debugger.
    request.send(new Blob([body]));
  });
