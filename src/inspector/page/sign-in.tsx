import { Alert, fieldOf } from './parts.tsx';
import { setToken } from './token.ts';

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  function submit(event: SubmitEvent) {
    event.preventDefault();
    setToken(fieldOf(event, 'token'));
  }
  return (
    <form class="card notice" onSubmit={submit}>
      <h1>Enter the admin token</h1>
      <p>
        It is the <code>adminToken</code> setting, or <code>CALLSIEVE_ADMIN_TOKEN</code>. If neither is set, open the
        link that callsieve printed when it started.
      </p>
      <Alert
        message={
          wasRefused
            ? 'That is not the admin token. Check that all of it was copied. A printed link lasts only until the proxy restarts.'
            : undefined
        }
      />
      <div class="field">
        <input name="token" type="password" aria-label="Admin token" autocomplete="current-password" required />
        <button type="submit" class="primary">
          Open
        </button>
      </div>
    </form>
  );
}
