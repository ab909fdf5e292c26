id: book-trip
description: A flight, a hotel and a car, or none of them.
params_schema:
  type: object
  required: [city]
  properties:
    city: { type: string }
# The suppliers hold their prices for a quarter of an hour.
timeout_seconds: 900
output: steps.itinerary.output

steps:
  flight:
  hotel: { depends_on: flight }
  car: { depends_on: hotel }
  confirm:
    description: The traveller sees the total, and says yes.
    depends_on: car
    wait: { signal: confirmed }
  itinerary: { depends_on: [flight, hotel, car, confirm] }

  cancel_flight: { undoes: flight }
  cancel_hotel: { undoes: hotel }
  cancel_car: { undoes: car }
