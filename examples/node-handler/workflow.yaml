id: greet
steps:
  compose:
  shout:
    depends_on: [compose]
