import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  root: 'web',
  // Relative URLs let the app run under any path.
  base: './',
  cacheDir: '../.cache/vite',
  plugins: [react()],
  worker: { format: 'es' },
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // The security policy lets nothing be fetched from a data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
  },
  server: {
    proxy: { '/api': { target: `http://127.0.0.1:${process.env.PORT ?? '8080'}`, ws: true } },
  },
});
