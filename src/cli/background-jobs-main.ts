import { runJobs } from '../pipeline/hooks/chores.ts';

await runJobs(JSON.parse(process.argv[2] ?? ''), process.env);
