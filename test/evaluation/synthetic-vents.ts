/** Written by a model. Each list describes one problem, and several problems involve the same tool. */
export const TUNING_VENTS: string[][] = [
  [
    'pytest exits 0 with no tests found',
    'pytest finds no tests again although test_api.py exists',
    'No tests found by pytest, the discovery config seems wrong',
  ],
  ['pytest takes 14 minutes, so I cannot iterate', 'The pytest suite is too slow to iterate on: 11 minutes a run'],
  [
    'Need a Stripe API key to test the checkout',
    'Still blocked on the Stripe key',
    'Cannot run the webhook tests without a Stripe API key',
  ],
  ['Need an OpenAI API key to run the evals'],
  [
    'docker daemon is not running',
    'Cannot connect to the Docker daemon at unix:///var/run/docker.sock',
    'Docker daemon down again, cannot start the database',
  ],
  ['docker build runs out of disk space', 'No space left on device during docker build'],
  [
    'GitHub API rate limit exceeded while listing issues',
    'Hit the GitHub rate limit again',
    'gh returns 403: API rate limit exceeded',
  ],
  ['PR 412 has waited three days for review', 'PR 430 is still waiting for a review, so I cannot go on'],
  [
    'npm install hangs behind the proxy',
    'npm ci timed out through the proxy after 300 s',
    'The proxy makes npm install hang forever',
  ],
  ['npm audit fails the build on a dev dependency'],
  ['I keep losing track of which branch I am on', 'Committed to the wrong branch, lost track again'],
  [
    'The e2e login test is flaky',
    'Flaky login e2e test failed twice, then passed',
    'login.spec.ts times out at random in CI',
  ],
  ['The e2e checkout test needs a real browser'],
  ['Permission denied writing to /var/log/app', 'Cannot write to /var/log/app: permission denied'],
  ['Permission denied when pushing to main'],
  [
    'The monolith has circular imports, so the billing module cannot be extracted',
    'Circular imports block moving billing into its own package',
  ],
  ['The task description is too vague to act on', 'Vague task again: no acceptance criteria'],
  ['prisma migrate fails on the shadow database', 'Shadow database error from prisma migrate dev'],
  ['Context ran out in the middle of the refactor'],
  ['The staging database has no seed data'],
];

/** Written after the similarity threshold was chosen. */
export const HELD_OUT_VENTS: string[][] = [
  [
    'cargo build fails to link against openssl',
    'Linker cannot find openssl, cargo build is stuck',
    'openssl-sys does not compile: no headers installed',
  ],
  ['cargo clippy and rustfmt disagree about this macro'],
  [
    'I have no credentials for the AWS staging account',
    'AWS credentials expired in the middle of the deploy',
    'Deploy blocked: the staging AWS token has expired',
  ],
  [
    'The pre-commit hook rewrites files and aborts every commit',
    'pre-commit aborted my commit again after rewriting three files',
  ],
  [
    'git rebase stops on the same lockfile conflict',
    'Lockfile conflict on every rebase',
    'Yet another merge conflict in pnpm-lock.yaml',
  ],
  ['The sandbox blocks outbound network calls', 'No network in the sandbox, so I cannot fetch the schema'],
  ['Port 3000 is already in use', 'EADDRINUSE: port 3000 in use by an old dev server'],
  ['The dev server does not reload after a change to the config'],
  ['Nobody has decided between REST and GraphQL for the new API', 'Still need a decision: GraphQL or REST?'],
  ['terraform plan takes 20 minutes', 'Waited 25 minutes for terraform plan'],
  ['terraform state is locked by another run', 'Cannot acquire the terraform state lock'],
  ['I edited a generated file and the build overwrote it', 'My change was overwritten because the file is generated'],
  ['The vendor SDK has no type definitions', 'Missing type definitions in the vendor SDK force me to use any'],
  ['The vendor API returns 500 for large uploads'],
  ['mypy crashes with an internal error on models.py', 'mypy internal error again'],
  ['The README describes commands that no longer exist'],
];
