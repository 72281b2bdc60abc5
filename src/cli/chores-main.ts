import { doChores } from '../pipeline/hooks/chores.ts';

await doChores(JSON.parse(process.argv[2] ?? ''), process.env);
