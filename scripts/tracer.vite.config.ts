import { defineConfig } from 'vite';

// OpenTelemetry's packages would be half of an install, mostly as source maps and as copies for other module systems.
// This replaces the compiled tracer with a bundle of the code that it uses, so users need not install them.
export default defineConfig({
  logLevel: 'warn',
  ssr: { noExternal: true },
  build: {
    ssr: 'src/telemetry/tracer.ts',
    target: 'node20',
    outDir: 'dist/telemetry',
    emptyOutDir: false,
    license: { fileName: 'opentelemetry/licenses.md' },
    rolldownOptions: { output: { chunkFileNames: 'opentelemetry/[name]-[hash].js' } },
  },
});
