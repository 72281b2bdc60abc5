import { runJobs } from '../features/live/hooks/background-jobs.ts';

await runJobs(JSON.parse(process.argv[2] ?? ''), process.env);
