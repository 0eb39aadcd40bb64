import type { Span } from './span.ts';
import { matchAt } from './value-reader.ts';

const PREFIXED_KEYS = [
  /(?:sk|xai|glpat|pypi|xox[abeprs]|xapp)-[\w-]{16,}/, // OpenAI, Anthropic, xAI, GitLab, PyPI, Slack
  /(?:[sr]k_(?:live|test)|whsec|github_pat|gh[opsru])_\w{16,}/, // Stripe, GitHub
  /(?:hf|npm|gsk|shpat)_[A-Za-z\d]{30,}/, // Hugging Face, npm, Groq, Shopify
  /(?:AKIA|ASIA)[A-Z\d]{16}/, // AWS
  /(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}/, // Google
  /SG\.[\w-]{16,}\.[\w-]{16,}/, // SendGrid
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/, // A JSON Web Token
];

/** In each of these the first group is the secret, and it ends the match. */
const SHAPES = [
  // A key begins a word, which in JSON may follow an escaped line break.
  new RegExp(String.raw`(?:(?<![\w-])|(?<=\\[nrt]))(${PREFIXED_KEYS.map(({ source }) => source).join('|')})`, 'g'),
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:[\w+/=\s:,]|-(?!-)|\\{1,4}[nr/]){1,20000})/g,
  /\b(?:[Bb]earer|Basic) (?=[\w.~+/-]{0,200}[\d=]|[\w.~+/-]{24})([\w.~+/-]{8,}=*)/g,
  /:\/\/[^\s/:@"]{0,100}:([^\s/"]{1,200})(?=@)/g,
  /\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) [^\s:"]{1,100}:([^\s"'\\]+)/g,
  /\/\/hooks\.slack\.com\/services\/([\w/]+)/g,
];

/** Finds the secrets that can be told by their looks: providers' keys, private keys, and passwords in URLs. */
export function* findKeyShapes(text: string): Generator<Span> {
  for (const shape of SHAPES) {
    for (let match = matchAt(shape, text, 0); match; ) {
      const { index, 0: whole, 1: secret = '' } = match;
      const end = index + whole.length;
      yield { start: end - secret.length, end };
      match = matchAt(shape, text, end);
    }
  }
}
