# Keep the job that fits. obs is not on npm: set the variable OBS_REPOSITORY to the owner/name of your copy of it.
name: obs

on:
  pull_request:
  workflow_dispatch:
    inputs:
      task:
        description: What the agent is to do
        required: true

permissions:
  contents: read

jobs:
  agent-in-the-job:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install obs
        env:
          SOURCE: ${{ github.server_url }}/${{ vars.OBS_REPOSITORY }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/obs"
          cd "$RUNNER_TEMP/obs"
          npm ci
          npm install -g .
      - name: Run the agent
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TASK: ${{ inputs.task }}
        run: |
          npm ci
          npx --yes @anthropic-ai/claude-code -p "$TASK" --permission-mode acceptEdits --allowedTools "Bash(npm test:*)"
      - name: Run the tests
        if: ${{ !cancelled() }}
        run: |
          rm -f junit.xml
          npx vitest run --reporter=junit --outputFile=junit.xml
      - name: Gate the run
        if: ${{ !cancelled() }}
        # The agent could have written settings, so only those of the commit count.
        run: |
          git show "$GITHUB_SHA:obs.config.json" > obs.config.json || rm obs.config.json
          obs score --fail-under 0.7 --results junit.xml

  shared-metrics:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # With the whole history, an alert can name the commit that changed a rules file.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install obs
        env:
          SOURCE: ${{ github.server_url }}/${{ vars.OBS_REPOSITORY }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/obs"
          cd "$RUNNER_TEMP/obs"
          npm ci
          npm install -g .
      - run: obs check .obs/metrics --baseline obs.baseline.json --junit obs-junit.xml
      - run: obs health-report .obs/metrics
        if: ${{ !cancelled() }}
