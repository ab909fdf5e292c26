id: dunning
description: Chase an invoice until it is paid or its subscription ends.
labels: { invoice: params.invoice, subscription: params.subscription }
trigger:
  type: webhook
  path: /stripe
  shared: true
  auth: { mode: stripe, secret_from: STRIPE_WEBHOOK_SECRET }
  filter: { path: body.type, value: invoice.payment_failed }
  # Stripe reports every failed try, and one run for each invoice is enough.
  dedup: { id_from: body.data.object.id }
  params_map:
    invoice: body.data.object.id
    subscription: body.data.object.subscription
    email: body.data.object.customer_email
  follow_ups:
    - filter: { path: body.type, value: invoice.paid }
      match: { invoice: body.data.object.id }
      signal: paid
      keep_minutes: 4320 # Events can come out of order, and Stripe retries for three days.
    - filter: { path: body.type, value: customer.subscription.deleted }
      match: { subscription: body.data.object.id }
      cancel: true
      keep_minutes: 4320
steps:
  collect: { signals: [paid] }
