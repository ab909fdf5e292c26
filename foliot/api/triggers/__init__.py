"""Routes for deliveries and trigger secrets."""
