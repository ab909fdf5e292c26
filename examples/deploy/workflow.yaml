id: deploy-main
description: Builds and deploys the newest push to main, for each repository.

trigger:
  type: webhook
  path: /github
  auth: { mode: github, secret_from: GITHUB_WEBHOOK_SECRET }
  filter:
    all:
      - { header: x-github-event, value: push }
      - { path: body.ref, value: refs/heads/main }
      - { path: body.deleted, value: "false" }
  dedup: { id_from: headers.x-github-delivery }
  params_map: { repository: body.repository.full_name, commit: body.after }

# A newer push cancels the older ones, and starts once their work has stopped.
concurrency: { key: params.repository, limit: 1, queue: replace }

steps:
  debounce:
    description: Of several quick pushes, only the last gets past this.
    sleep: { seconds: 10 }
  build:
    description: May take an hour, but a worker that dies is noticed in half a minute.
    depends_on: [debounce]
    dispatch: pull
    timeout_seconds: 3600
    heartbeat_seconds: 30
    retry: { max_attempts: 3 }
  deploy:
    description: Starts a rollout and polls it. Between polls it holds no worker.
    depends_on: [build]
    dispatch: pull
    retry: { max_attempts: 3 }
  stop_rollout:
    description: Runs if the run fails or is replaced after `deploy` was sent.
    undoes: deploy
    dispatch: pull
