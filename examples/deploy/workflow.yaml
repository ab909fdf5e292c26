id: deploy-main
description: Builds and deploys each push to main, one at a time for each repository.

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

# A newer push cancels those that are still queued. The one under way is left to finish.
concurrency: { key: params.repository, limit: 1, queue: latest }

steps:
  build:
    description: May take an hour, but a worker that dies is noticed in half a minute.
    dispatch: pull
    timeout_seconds: 3600
    heartbeat_seconds: 30
    retry: { max_attempts: 3 }
  deploy:
    depends_on: [build]
    dispatch: pull
    timeout_seconds: 600
    heartbeat_seconds: 30
    retry: { max_attempts: 3 }
