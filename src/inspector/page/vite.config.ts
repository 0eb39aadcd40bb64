import { defineConfig } from 'vite';

// The output files have fixed names, because the inspector's plugin serves them from a list.
export default defineConfig({
  base: './',
  logLevel: 'warn',
  build: {
    outDir: '../../../dist/inspector/page',
    emptyOutDir: true,
    modulePreload: false,
    license: { fileName: 'licenses.md' },
    rolldownOptions: { output: { entryFileNames: 'page.js', assetFileNames: 'page[extname]' } },
  },
});
