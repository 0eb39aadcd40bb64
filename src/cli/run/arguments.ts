// Reads another program's flags, of which only a few are known.

export interface FlagUse {
  value: string;
  /** The position of the flag, and how many arguments it takes up. */
  at: number;
  length: number;
}

/** Every use of a flag with one of these spellings, as `--flag value` or `--flag=value`, up to a `--`. */
export function usesOf(args: string[], ...spellings: string[]): FlagUse[] {
  const end = args.indexOf('--');
  return args.slice(0, end < 0 ? undefined : end).flatMap((argument, at) => {
    const next = args[at + 1];
    if (spellings.includes(argument)) return next === undefined ? [] : { value: next, at, length: 2 };
    const joined = spellings.find((spelling) => argument.startsWith(`${spelling}=`));
    return joined ? { value: argument.slice(joined.length + 1), at, length: 1 } : [];
  });
}

export const flagValue = (args: string[], ...spellings: string[]): string | undefined =>
  usesOf(args, ...spellings).at(-1)?.value;

/** The arguments with another value for the flag. It is added at the start if it was not there. */
export function withFlag(args: string[], value: string, ...spellings: [string, ...string[]]): string[] {
  const { at = 0, length = 0 } = usesOf(args, ...spellings).at(-1) ?? {};
  return args.toSpliced(at, length, spellings[0], value);
}
