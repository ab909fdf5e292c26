id: nightly-sync
description: Copies every customer to a CRM that allows 10 requests a second.
params_schema:
  type: object
  required: [customers]
  properties:
    customers: { type: integer, description: How many to make up. }

schedule: { cron: "30 2 * * *", timezone: Europe/Berlin, params: { customers: 5000 } }

steps:
  list_customers:
  sync:
    depends_on: [list_customers]
    for_each: steps.list_customers.output
    # An item between retries keeps its place, so leave room for the others.
    max_parallel: 50
    limit: { name: crm, per_second: 10 }
    retry: { max_attempts: 5 }
  report:
    description: Runs whether or not every customer went through.
    depends_on: [sync]
    trigger_rule: all_done
