id: fulfil-order
description: From a paid Stripe checkout to its parcels, or else to a refund.
params_schema:
  type: object
  required: [order_id, total, country]
  properties:
    order_id: { type: string }
    total: { type: integer, description: In cents. }
    country: { type: string }
key: params.order_id

trigger:
  type: webhook
  path: /stripe
  auth: { mode: stripe, secret_from: STRIPE_WEBHOOK_SECRET }
  # A bank debit completes its checkout unpaid, and a second event tells of the money days later.
  filter:
    all:
      - { path: body.type, value: [checkout.session.completed, checkout.session.async_payment_succeeded] }
      - { path: body.data.object.payment_status, value: [paid, no_payment_required] }
  # The checkout's id rather than the event's: however many events say paid, it ships once.
  dedup: { id_from: body.data.object.id }
  params_map:
    order_id: body.data.object.id
    total: body.data.object.amount_total
    country: body.data.object.customer_details.address.country

steps:
  charge:
    description: The checkout has paid. But after a refund, a repair must take the money again.
  reserve:
    depends_on: [charge]
    retry: { max_attempts: 5 }
  approve:
    description: A person decides on orders over 1,000.00.
    depends_on: [reserve]
    when: { path: params.total, gt: 100000 }
    wait: { signal: approved, fail_on: [rejected], timeout_seconds: 86400 }
  ship:
    description: One task for each parcel.
    depends_on: [reserve, approve]
    trigger_rule: none_failed
    for_each: steps.reserve.output.parcels
  arrive:
    description: The carrier tracks orders that go overseas, and has 30 days to deliver them.
    depends_on: [reserve, ship]
    when: { path: steps.reserve.output.tracked, eq: true }
    wait: { signal: delivered, timeout_seconds: 2592000 }

  # These run if anything failed, or the order was rejected, was cancelled or never arrived.
  recall:
    description: Calls back each parcel that may have left.
    undoes: ship
  refund:
    undoes: charge
